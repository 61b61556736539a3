// For test/aarch64. QEMU refuses a child that raises no SIGCHLD, so there the tracer's children are not hidden.
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>

int __clone(int (*body)(void*), void* stack, int flags, void* argument, ...) {
  return clone(body, stack, flags | SIGCHLD, argument);
}
