! A Fortran program with a PMPI layer of its own. 2 ranks; each prints "barrier" twice.
! Calls per rank: Init 1, Barrier 2, Finalize 1.
subroutine MPI_Barrier(comm, error)
  integer :: comm, error
  print '(a)', 'barrier'
  call PMPI_Barrier(comm, error)
end subroutine

program layered
  include 'mpif.h'
  integer :: error
  call MPI_Init(error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
