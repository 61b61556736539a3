// A thread's records that may still be updated in place, because their packet is the open one.
#pragma once

#include <pthread.h>

#include "core/recorder/recorder.hpp"

namespace hpctrace::pmpi {

inline void add_to(char* counter, std::uint64_t amount) noexcept {
  store(counter, load<std::uint64_t>(counter) + amount);
}

// One T for each thread, made on first use. It keeps the static TLS small, of which a library that is opened late
// gets only a few hundred bytes.
template <class T>
class PerThread {
 public:
  static T* existing() noexcept { return instance_; }
  static T& get() noexcept { return instance_ != nullptr ? *instance_ : create(); }

 private:
  [[gnu::noinline]] static T& create() noexcept {
    static const pthread_key_t key = [] {
      pthread_key_t created{};
      pthread_key_create(&created, [](void* /*value*/) { delete std::exchange(instance_, nullptr); });
      return created;
    }();
    instance_ = new (std::nothrow) T;
    pthread_setspecific(key, instance_);
    return *instance_;
  }

  [[gnu::tls_model("initial-exec")]] static constinit inline thread_local T* instance_ = nullptr;
};

// Where a thread's stream stood after our last record.
class StreamMark {
 public:
  void set(const ThreadRecorder& thread) noexcept {
    position_ = thread.position();
    packet_ = thread.packets_opened();
  }
  [[nodiscard]] bool is_in_open_packet(const ThreadRecorder& thread) const noexcept {
    return packet_ == thread.packets_opened() && thread.is_storing();
  }
  [[nodiscard]] bool is_at_end(const ThreadRecorder& thread) const noexcept {
    return position_ == thread.position() && is_in_open_packet(thread);
  }

 private:
  const char* position_ = nullptr;
  std::uint64_t packet_ = 0;
};

}  // namespace hpctrace::pmpi
