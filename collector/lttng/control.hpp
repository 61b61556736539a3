// Our requests to a session daemon, through liblttng-ctl.
#pragma once

#include <chrono>
#include <cstddef>

namespace hpctrace {

// LTTng's sub-buffers, for each CPU.
struct BufferPlan {
  std::size_t size;
  std::size_t count;
};

// A buffer that holds anything is passed on after this long, full or not.
inline constexpr std::chrono::microseconds flush_interval{20'000};

bool is_built_with_lttng();

// Waits for the daemon, then starts a session that records hpctrace:packet to a folder or URL. Throws Error.
void start_packet_session(const char* output, BufferPlan buffers);

// Once the tracepoint is known, and before it is used. LTTng would otherwise wait for an orderly end. Throws Error.
void write_out_metadata();

// Whether a running session of the user's daemon has a rule for hpctrace_* events.
bool has_session_for_our_events();

}  // namespace hpctrace
