// A jump for each MPI name. It leaves the arguments and the return address as they are, whatever their types.
// Slots start at zero, so loading the library relocates nothing.

.macro begin_stub label, name
  .bss
  .balign 8
.Lslot_\name:
  .zero 8
  .section .rodata
.Lname_\name:
  .asciz "\name"
  .text
  .balign 64
\label:
.endm

// The profiling name's stub lies 64 bytes on. It is not exported: only chosen imports are pointed at it.
.macro stubs name, profiling_name
  .globl \name
  .type \name, %function
  stub \name, \name
  .size \name, . - \name
  stub .L\profiling_name, \profiling_name
.endm

#if defined(__x86_64__)

.macro stub label, name
  begin_stub \label, \name
  mov .Lslot_\name(%rip), %r11
  test %r11, %r11
  jz 1f
  jmp *%r11
1:
  lea .Lslot_\name(%rip), %r10
  lea .Lname_\name(%rip), %r11
  jmp bind_and_jump
.endm

  .text
// No MPI function takes a floating-point argument. %rax counts those of the variadic MPI_Pcontrol.
bind_and_jump:
  .cfi_startproc
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  mov %r10, %rdi
  mov %r11, %rsi
  mov 56(%rsp), %rdx
  call hpctrace_bind
  mov %rax, %r11
  .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
  pop %\register
  .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
  .cfi_endproc

#elif defined(__aarch64__)

.macro stub label, name
  begin_stub \label, \name
  adrp x9, .Lslot_\name
  add x9, x9, :lo12:.Lslot_\name
  ldar x16, [x9]
  cbz x16, 1f
  br x16
1:
  adrp x10, .Lname_\name
  add x10, x10, :lo12:.Lname_\name
  b bind_and_jump
.endm

  .text
  .balign 4
bind_and_jump:
  stp x29, x30, [sp, -80]!
  mov x29, sp
  stp x0, x1, [sp, 16]
  stp x2, x3, [sp, 32]
  stp x4, x5, [sp, 48]
  stp x6, x7, [sp, 64]
  mov x0, x9
  mov x1, x10
  mov x2, x30
  bl hpctrace_bind
  mov x16, x0
  ldp x0, x1, [sp, 16]
  ldp x2, x3, [sp, 32]
  ldp x4, x5, [sp, 48]
  ldp x6, x7, [sp, 64]
  ldp x29, x30, [sp], 80
  br x16

#else
#error "hpctrace has stubs for x86-64 and aarch64 only"
#endif

#include "mpi_stubs.inc"

// The dynamic linker finds a name of a hidden version, and the static one does not. So a program that is linked with
// -lhpctrace still needs its MPI for these, and --as-needed keeps both libraries.
.irp name, MPI_Finalize, MPI_Session_finalize, mpi_finalize_, mpi_finalize_f08_
  .symver \name, \name@, remove
.endr

  .section .note.GNU-stack, "", %progbits
