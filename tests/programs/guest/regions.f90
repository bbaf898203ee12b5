! Measures a region in each of two threads, and then makes a mistake.
program regions
  implicit none
  include 'fperfsuite.h'
  integer :: ierr, events
  integer(8) :: values(256)
  character(len=40) :: prefix = 'from fortran'

  call PSF_hwpc_init(ierr)
  call check(ierr)
  call PSF_hwpc_numevents(events, ierr)
  !$omp parallel num_threads(2) private(ierr, values)
  call PSF_hwpc_start(ierr)
  call check(ierr)
  call PSF_hwpc_suspend(ierr)
  call PSF_hwpc_read(values, ierr)
  if (all(values(1:events) == 0)) stop 2
  call PSF_hwpc_stop(prefix, ierr)
  call check(ierr)
  !$omp end parallel
  call PSF_hwpc_reset(ierr)
  if (ierr /= PS_ERROR_NOT_STARTED) stop 3
  call PSF_perror(ierr, 'reset  ')
  call PSF_hwpc_shutdown(ierr)
  call check(ierr)
contains
  subroutine check(code)
    integer :: code
    if (code /= PS_SUCCESS) stop 1
  end subroutine
end program
