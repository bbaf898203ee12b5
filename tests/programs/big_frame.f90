! Works in a routine that has a megabyte on the stack.
recursive subroutine relax(total)
  real(8) :: total, grid(131072)
  real :: now
  integer :: i
  grid = total
  now = 0
  do while (now < 0.1)
    do i = 2, size(grid)
      grid(i) = sqrt(grid(i - 1) + grid(i))
    end do
    call cpu_time(now)
  end do
  total = sum(grid)
end subroutine

program big_frame
  real(8) :: total = 1
  call relax(total)
  print *, total
end program
