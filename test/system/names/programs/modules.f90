! For 1 rank. The barrier's path is heat, advance, relax, inner.
module solver
  use mpi
  implicit none
contains
  subroutine relax(error)
    integer :: error
    call inner()
    error = error + 1
  contains
    subroutine inner()
      call MPI_Barrier(MPI_COMM_WORLD, error)
    end subroutine
  end subroutine
end module

subroutine advance(error)
  use solver
  integer :: error
  !$omp parallel num_threads(1)
  call relax(error)
  !$omp end parallel
end subroutine

program heat
  use mpi
  integer :: error
  call MPI_Init(error)
  call advance(error)
  call MPI_Finalize(error)
end program
