/* What the wrappers of a plug-in share. */
#pragma once

#include "core/format/plugin.h"

#pragma GCC visibility push(hidden)
hpctrace_writer hpctrace_find_host;
void* hpctrace_find_next(struct hpctrace_function* function);
#pragma GCC visibility pop

static inline void* hpctrace_next(struct hpctrace_function* function) {
  void* next = __atomic_load_n(&function->next, __ATOMIC_ACQUIRE);
  return next ? next : hpctrace_find_next(function);
}

static inline uint64_t hpctrace_bits(double value) {
  uint64_t bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return bits;
}
