! Sums a series on all the OpenMP threads.
program openmp_sum
  implicit none
  integer :: i
  double precision :: total

  total = 0
  !$omp parallel do reduction(+:total) schedule(static)
  do i = 1, 60000000
    total = total + 1 / (dble(i) * dble(i))
  end do
  print '(f6.4)', total
end program openmp_sum
