// What the kernel has counted of a thread and its process. All of this is safe in a signal handler.
#pragma once

#include <array>
#include <cstdint>

#include "sampling/sample_stream.hpp"

namespace hpctrace::sampling {

// Divides the calling thread's time in three. The amounts are ticks that no record stands for yet.
class Accounts {
 public:
  std::uint64_t ran = 0;
  std::uint64_t queued = 0;
  std::uint64_t blocked = 0;

  // For a new thread, whose counts begin at 0.
  explicit Accounts(Ticks now) noexcept : settled_at_(now) {}

  // Forgets all that has been.
  void restart() noexcept;
  // Returns the time up to which the amounts now reach.
  Ticks settle() noexcept;
  [[nodiscard]] Ticks settled_at() const noexcept { return settled_at_; }

 private:
  void divide_absence(std::uint64_t absence) noexcept;

  Ticks settled_at_;
  // The kernel's totals, as far as they are in the amounts.
  std::uint64_t total_ran_ = 0;
  std::uint64_t total_queued_ = 0;
  long total_sleeps_ = 0;
};

class Affinity {
 public:
  void record_if_changed(SampleStream& stream, Ticks now) noexcept;

 private:
  using Mask = std::array<std::uint64_t, 64>;

  Mask recorded_{};
};

// The plan's counters, for the calling thread.
class Counters {
 public:
  void open() noexcept;
  void close() noexcept;
  // Null forgets what has been.
  void record(SampleStream* stream, Ticks now) noexcept;

 private:
  struct Open {
    int file = -1;
    std::uint64_t id = 0;
    std::uint64_t recorded = 0;

    // The program may have closed it, and have opened a file of its own since.
    [[nodiscard]] bool is_ours() const noexcept;
  };

  std::array<Open, most_counters> open_{};
};

// Whether a thread has had to do without a counter.
bool has_lacked_counters() noexcept;

// The process's memory, and the bytes that it has read and written since the first call of this.
void start_usage() noexcept;
bool is_usage_due(Ticks now) noexcept;
void record_usage(SampleStream& stream, Ticks now) noexcept;

}  // namespace hpctrace::sampling
