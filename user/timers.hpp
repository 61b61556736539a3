// What libhpctrace-user.so gives the loader: the stubs' table, and what other tools' interfaces need beyond it.
#pragma once

#define HPCTRACE_DISABLE  // Only the table's type.
#include "user/include/hpctrace.h"

namespace hpctrace::user {

struct Timers {
  hpctrace_api api;
  // Copies that last, one for each distinct name.
  const char* (*keep_region_name)(const char* name);
  const char* (*keep_counter_name)(const char* name);
  // As `api.pop`, without a warning if no region is open.
  void (*pop_if_open)();
};

// Exported as `hpctrace_open_timers`. It starts nothing.
using OpenTimers = const Timers*();

}  // namespace hpctrace::user
