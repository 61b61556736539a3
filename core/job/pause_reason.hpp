#pragma once

#include <cstdint>

namespace hpctrace {

// Bits that each stop recording.
enum PauseReason : std::uint8_t {
  paused_by_program = 1,
  paused_by_limit = 2,  // The time window has not opened yet.
  paused_for_good = 4,
};

}  // namespace hpctrace
