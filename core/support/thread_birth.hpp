// Who started a thread, and when. libhpctrace.so notes it in pthread_create, and the recorder asks for it.
#pragma once

#include <cstdint>

#include "core/support/clock.hpp"

namespace hpctrace {

struct ThreadBirth {
  std::int32_t number = -1;  // This thread's own in the trace, once it has recorded.
  std::int32_t parent = -1;
  // On both clocks, as the recorder may not have chosen yet. Zero for a thread that we did not see start.
  Ticks cycle_counter{};
  Ticks monotonic{};
};

// What libhpctrace.so exports as `hpctrace_thread_birth`: that of the calling thread.
using FindThreadBirth = ThreadBirth*();

}  // namespace hpctrace
