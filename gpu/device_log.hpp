// Records the host's calls of a device's runtime, and what the device then did. It knows no vendor.
#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>

#include "core/events/gpu.hpp"
#include "core/recorder/name_table.hpp"
#include "core/recorder/recorder.hpp"

namespace hpctrace::gpu {

// The clock in which a runtime must give its devices' times, in nanoseconds.
std::uint64_t device_clock() noexcept;

struct Activity {
  Operation kind;
  const char* name;  // A kernel's may be mangled.
  std::uint32_t correlation;
  std::uint32_t device;
  std::uint32_t stream;
  std::uint64_t bytes;
  std::uint64_t begin;
  std::uint64_t end;
};

class DeviceLog {
 public:
  // Null if this process is not recorded.
  static DeviceLog* open() noexcept;

  // False in direct mode, which has only the host's calls.
  [[nodiscard]] bool takes_activities() const noexcept { return stream_ != nullptr; }

  // The calls that a call makes in turn, as a runtime does of its driver, count as part of it.
  void enter(Call call, const char* function, std::uint32_t correlation, const void* return_address) noexcept;
  // True if that was the end of the outermost.
  bool leave() noexcept;

  // From any thread.
  void add(std::span<const Activity> activities) noexcept;

 private:
  struct Launch {
    std::uint32_t correlation = 0;
    bool is_recorded = true;
    std::uint64_t time = 0;
    Site site{};
  };

  DeviceLog() noexcept;
  void add_clock() noexcept;
  Launch launch_of(std::uint32_t correlation) noexcept;
  const user::Name& name_of(const Activity& one) noexcept;

  std::mutex launches_lock_;
  std::unordered_map<std::uint32_t, Launch> launches_;
  std::deque<std::uint32_t> launch_order_;

  std::mutex stream_lock_;
  ThreadRecorder* stream_;
  std::unordered_map<std::string, const user::Name*> names_;
};

}  // namespace hpctrace::gpu
