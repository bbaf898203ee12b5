! One kernel with two callers, 1 to 3; formatted output; and with -DWITH_MPI an uneven reduction.
module phases
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function clock_gettime(clock, time) bind(c)
      import
      integer(c_int), value :: clock
      integer(c_long) :: time(2)
    end function
  end interface
contains
  real(8) function thread_seconds()
    integer(c_int), parameter :: clock_thread_cputime_id = 3
    integer(c_long) :: time(2)
    if (clock_gettime(clock_thread_cputime_id, time) /= 0) error stop
    thread_seconds = time(1) + time(2) * 1d-9
  end function

  ! Uses that much CPU time, whatever the load, in the way of burn.h's BURN.
  subroutine work(seconds)
    real(8), intent(in) :: seconds
    real(8) :: done, left
    real(8), volatile :: x
    integer(8) :: start, now, rate
    integer :: i
    x = 1
    done = thread_seconds() + seconds
    left = seconds
    do while (left > 0)
      call system_clock(start, rate)
      do
        do i = 1, 20000
          x = sqrt(x + i)
        end do
        call system_clock(now)
        if (now - start > left * rate) exit
      end do
      left = done - thread_seconds()
    end do
  end subroutine

  subroutine kernel(seconds)
    real(8), intent(in) :: seconds
    !$omp parallel
    call work(seconds)
    !$omp end parallel
  end subroutine

  subroutine setup()
    call kernel(0.1d0)
  end subroutine

  subroutine solve()
    call kernel(0.3d0)
  end subroutine

  subroutine output()
    real(8) :: values(100000)
    call random_number(values)
    open(10, file='/dev/null')
    write(10, '(es20.12)') values ! formats:
    close(10)
  end subroutine
end module

program planted
  use phases
#ifdef WITH_MPI
  use WITH_MPI
  integer :: rank, total, status
  call mpi_init(status)
  call mpi_comm_rank(mpi_comm_world, rank, status)
  call work(0.05d0 + 0.6d0 * rank)
  call mpi_allreduce(rank, total, 1, mpi_integer, mpi_sum, mpi_comm_world, status) ! reduces:
  call mpi_finalize(status)
#else
  call setup()
  call solve()
  call output()
#endif
end program
