// dlsym. hpctrace_route_dlsym() gives either the answer, or the function to jump to with the caller's return address.

  .text
  .balign 16
  .globl dlsym
  .type dlsym, %function
dlsym:
  .cfi_startproc
#if defined(__x86_64__)
  mov (%rsp), %rdx
  .irp register, rdi, rsi, rdx
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  call hpctrace_route_dlsym
  .irp register, rcx, rsi, rdi
  pop %\register
  .cfi_adjust_cfa_offset -8
  .endr
  test %rdx, %rdx
  jz 1f
  jmp *%rdx
#else
  stp x29, x30, [sp, -32]!
  stp x0, x1, [sp, 16]
  mov x2, x30
  bl hpctrace_route_dlsym
  mov x16, x1
  ldp x2, x1, [sp, 16]
  ldp x29, x30, [sp], 32
  cbz x16, 1f
  mov x0, x2
  br x16
#endif
1:
  ret
  .cfi_endproc
  .size dlsym, . - dlsym

  .section .note.GNU-stack, "", %progbits
