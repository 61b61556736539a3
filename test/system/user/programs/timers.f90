! The Fortran module, making the calls of every_call() in timers.c.
program timers
  use hpctrace
  implicit none
  character(20) :: padded = 'outer'
  integer :: i

  call hpctrace_set_option('exclude', 'dropped*')
  call hpctrace_init()
  call hpctrace_register_thread()
  call hpctrace_metadata('mesh', 'coarse')
  call hpctrace_name_thread('driver')
  call hpctrace_begin(padded)
  do i = 0, 2
    call hpctrace_push('inner')
    call hpctrace_counter('residual', 0.5 * i)
    call hpctrace_counter('dropped by the option', i)
    call hpctrace_pop()
  end do
  call hpctrace_end('outer')
  call hpctrace_pause()
  call hpctrace_begin('unseen')
  call hpctrace_end('unseen')
  call hpctrace_resume()
  call hpctrace_begin('last')
  call hpctrace_end('last')
  call hpctrace_flush()
  call hpctrace_finalize()
  print '(a)', 'done'
end program
