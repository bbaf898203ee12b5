! Fortran names: a module's procedure with an OpenMP body, and an external one.
module solver
contains
  subroutine relax(grid)
    real :: grid(:)
    !$omp parallel do
    do i = 1, size(grid)
      grid(i) = grid(i) * 0.5 + i
    end do
  end subroutine
end module

subroutine dgemm(x)
  x = x * 3
end subroutine

program main
  use solver
  real :: grid(100) = 1
  call relax(grid)
  call dgemm(grid(1))
  print *, grid(1)
end program
