! Both ranks compute 0.02 s in common_part, and rank 1 0.2 s in planted.
module physics
  implicit none
  real(8), volatile :: total = 0
contains
  subroutine common_part()
    real(8) :: first, now
    integer :: term
    call cpu_time(first)
    now = first
    do while (now - first < 0.02d0)
      do term = 1, 50000
        total = total + 1d0 / term
      end do
      call cpu_time(now)
    end do
  end subroutine

  subroutine planted()
    real(8) :: first, now
    integer :: term
    call cpu_time(first)
    now = first
    do while (now - first < 0.2d0)
      do term = 1, 50000
        total = total - 1d0 / term
      end do
      call cpu_time(now)
    end do
  end subroutine
end module

program inside
  use mpi
  use physics
  implicit none
  integer :: rank, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call common_part()
  if (rank == 1) call planted()
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
