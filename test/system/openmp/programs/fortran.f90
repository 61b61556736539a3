! Prints "55 3". One region of 3 threads with a dynamic loop, in which each thread takes a lock once and a nest lock twice.
program fortran
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest
  integer :: i, total = 0, visits = 0
  call omp_init_lock(lock)
  call omp_init_nest_lock(nest)
  !$omp parallel num_threads(3)
  !$omp do schedule(dynamic) reduction(+:total)
  do i = 1, 10
    total = total + i
  end do
  call omp_set_lock(lock)
  call omp_set_nest_lock(nest)
  if (omp_test_nest_lock(nest) == 2) visits = visits + 1
  call omp_unset_nest_lock(nest)
  call omp_unset_nest_lock(nest)
  call omp_unset_lock(lock)
  !$omp end parallel
  print '(i0, 1x, i0)', total, visits
end program
