! One barrier has two callers, through `use mpi`. Another call goes through mpi_f08.
module layers
contains
  subroutine synchronise()
    use mpi
    integer :: error
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end subroutine

  subroutine left()
    call synchronise()
  end subroutine

  subroutine right()
    use mpi_f08
    integer :: ranks
    call synchronise()
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  end subroutine
end module

program callers
  use layers
  use mpi_f08
  integer :: round
  call MPI_Init()
  do round = 1, 3
    call left()
    call right()
  end do
  call MPI_Finalize()
end program
