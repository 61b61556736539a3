// Puts the work of one rank's devices on timelines, and ties it to the threads that launch it and wait for it.
//
//   host      | launch | work | wait . . . . . . | rest of the call | work
//   stream    | start      | kernel              |  wait for the next launch . . .
//
// A stream counts as a helper: its idling costs nothing, but the cost of a wait for it goes to its kernels.
#pragma once

#include "analysis/waits/activity_names.hpp"
#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

class DeviceStreams {
 public:
  DeviceStreams(Run& run, ActivityNames& names) : run_(run), names_(names) {}

  // For the host's gpu::launch_enter and gpu::sync_enter.
  void add_launch(const Event& event);
  // For either end of an operation.
  void add_operation(const Event& event);
  // The host has spent this segment, its last, in a call that blocks for a device.
  void add_wait(Timeline& host, std::size_t segment);
  void finish(Time end_of_trace);

 private:
  struct Stream {
    Timeline* timeline = nullptr;
    Device* device = nullptr;
    ActivityId running = Activities::unrecorded;
  };

  void begin(Stream& stream, const Event& event);
  void end(Stream& stream, Time time);

  Run& run_;
  ActivityNames& names_;
  std::map<std::uint32_t, Stream> streams_;
  std::map<std::uint32_t, Moment> launches_;  // By correlation, until their work begins.
  ThreadId last_launcher_;
  Moment last_end_;
};

}  // namespace hpctrace::analysis::waits
