! One array is deallocated and one is not.
program arrays
  implicit none
  real(8), pointer :: kept(:)
  real(8), allocatable :: work(:)

  allocate(kept(300000))  ! the kept array
  allocate(work(500000))  ! the work array
  kept = 1
  work = 2
  print *, sum(kept) + sum(work)
  deallocate(work)
end program arrays
