! Loops over Fortran's arrays, whose first index varies fastest. Only its code is looked at.
module kernels
  implicit none
  integer, parameter :: side = 1000
contains
  subroutine rows(old, new)
    real(8) :: old(side, side), new(side, side)
    integer :: x, y
    !$omp parallel do private(x)
    do y = 1, side
      do x = 1, side - 2 ! rows:
        new(x + 1, y) = (old(x, y) + old(x + 2, y)) / 2
      end do
    end do
  end subroutine

  subroutine columns(old, new)
    real(8) :: old(side, side), new(side, side)
    integer :: x, y
    !$omp parallel do private(y)
    do x = 1, side
      do y = 1, side - 2 ! columns:
        new(x, y + 1) = (old(x, y) + old(x, y + 2)) / 2
      end do
    end do
  end subroutine

  subroutine divide(old, new)
    real(8) :: old(side), new(side)
    integer :: x
    !GCC$ novector
    do x = 1, side ! divide:
      new(x) = sqrt(old(x)) / (1 + old(x))
    end do
  end subroutine

  subroutine shaped(grid)
    real(8) :: grid(:, :)
    integer :: x, y
    do y = 1, size(grid, 2)
      do x = 1, size(grid, 1) ! shaped:
        grid(x, y) = grid(x, y) + 1
      end do
    end do
  end subroutine
end module

program nothing
end program
