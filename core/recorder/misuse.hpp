// Warnings about how the program calls us: one for each kind of mistake, however often it is made.
#pragma once

#include <atomic>
#include <cerrno>
#include <cstdint>

#include "core/recorder/recorder.hpp"

namespace hpctrace::user {

// The program must not see what our slow paths do to errno.
class KeepErrno {
 public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  KeepErrno& operator=(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

enum class Misuse : std::uint8_t {
  end_without_begin,
  end_out_of_order,
  null_name,
  long_name,
  many_names,
  deep_nesting,
  many_functions
};

inline constinit std::atomic<unsigned> misuses_seen = 0;

// `describe` gives the message, and runs only the first time.
template <class Describe>
void warn_once(Misuse kind, const Describe& describe) noexcept {
  const unsigned bit = 1U << static_cast<unsigned>(kind);
  if ((misuses_seen.load(std::memory_order_relaxed) & bit) != 0 || (misuses_seen.fetch_or(bit) & bit) != 0) return;
  const Uninterrupted guard;
  if (may_record_again()) warn(describe());
}

}  // namespace hpctrace::user
