// The way out of the process: through shared memory to the collector, or directly to LTTng.
#pragma once

#include "core/recorder/thread_recorder.hpp"

namespace hpctrace {

class DirectStream {
 public:
  virtual void emit(std::string_view record) noexcept = 0;
  // Ends the stream and frees it.
  virtual void close() noexcept = 0;

 protected:
  ~DirectStream() = default;
};

// A transport lasts as long as the process: the OpenMP runtime calls back after all destructors have run.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual ClockKind clock() const = 0;
  [[nodiscard]] virtual std::atomic<std::uint8_t>& paused() = 0;
  virtual StreamStorage open_stream(std::uint32_t thread) = 0;
  // The memory of a new ring, for the caller to unmap; empty if there is none. Safe in a signal handler, as are
  // `count_packet` and `ask_for_draining`.
  virtual std::span<char> open_sample_ring(std::uint32_t /*stream*/) noexcept { return {}; }

  // Once its stream has begun.
  virtual void count_thread() noexcept {}
  virtual void add_events(std::string_view /*schema*/) {}
  virtual void set_world(int /*rank*/, int /*size*/) {}
  virtual bool is_new_warning(std::string_view message) = 0;

  virtual void count_packet(std::uint64_t /*bytes*/, std::uint64_t /*events*/) noexcept {}
  virtual void ask_for_draining() noexcept {}
  // False if nobody will ever empty a ring.
  virtual bool is_draining() noexcept { return false; }
  // The launcher is about to kill the whole job.
  virtual void prepare_abort() {}
  // After the process's last event.
  virtual void finish() {}
};

// What libhpctrace-direct.so exports, under the name `hpctrace_open_direct`.
using OpenDirect = Transport*(int rank);

}  // namespace hpctrace
