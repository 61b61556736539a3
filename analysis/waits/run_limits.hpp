// The time that is analysed: from MPI's start to its end, widened to hold any recorded work outside them. Where a
// flight recorder has overwritten the start, it is the time that every thread has kept.
#pragma once

#include "analysis/model/prelude.hpp"

namespace hpctrace::analysis::waits {

struct RunLimits {
  void note_work(Time time) {
    first_work = std::min(first_work, time);
    last_work = std::max(last_work, time);
  }
  void include(const RunLimits& other) {
    first = std::min(first, other.first);
    first_initialized = std::min(first_initialized, other.first_initialized);
    first_work = std::min(first_work, other.first_work);
    all_kept_since = std::max(all_kept_since, other.all_kept_since);
    last_work = std::max(last_work, other.last_work);
    last_finalization = std::max(last_finalization, other.last_finalization);
  }

  [[nodiscard]] Time end() const { return std::max(last_finalization, last_work); }
  [[nodiscard]] Time begin() const {
    const Time start = first_initialized == trace::never ? first : std::min(first_initialized, first_work);
    return std::min(std::max(start, all_kept_since), end());
  }

  Time first = trace::never;
  Time first_initialized = trace::never;
  Time first_work = trace::never;
  Time all_kept_since{};
  Time last_work{};
  Time last_finalization{};
};

}  // namespace hpctrace::analysis::waits
