// hpctrace_call_on_stack(argument, function, top), and on x86-64 the way back from a signal handler.

  .text
  .balign 16
  .globl hpctrace_call_on_stack
  .hidden hpctrace_call_on_stack
  .type hpctrace_call_on_stack, %function
hpctrace_call_on_stack:
  .cfi_startproc
#if defined(__x86_64__)
  push %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset rbp, 0
  mov %rsp, %rbp
  .cfi_def_cfa_register rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa rsp, 8
#else
  stp x29, x30, [sp, -16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], 16
  .cfi_def_cfa sp, 0
#endif
  ret
  .cfi_endproc
  .size hpctrace_call_on_stack, . - hpctrace_call_on_stack

#if defined(__x86_64__)
// Unwinders know a signal's frame by exactly these bytes, where there is no unwind information. They look that up one
// byte before the address.
  nop
  .globl hpctrace_sigreturn
  .hidden hpctrace_sigreturn
hpctrace_sigreturn:
  movq $15, %rax
  syscall
#endif

  .section .note.GNU-stack, "", %progbits
