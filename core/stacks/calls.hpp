// The call paths of recorded calls.
#pragma once

#include <atomic>
#include <bit>

#include "core/events/stacks.hpp"

#pragma GCC visibility push(default)
namespace hpctrace::stacks {

// 0 is none.
using PathId = U32;

// After add_source(), and not in a signal handler. False if this process can have no paths.
bool start() noexcept;

extern constinit std::atomic<bool> calls_have_paths;
Site find_path_of_call(const void* return_address) noexcept;

// The path of the call that returns to this address, or else just that address. Without one, it is the path of the
// program's innermost frame.
[[gnu::always_inline]] inline Site path_of_call(const void* return_address) noexcept {
  if (!calls_have_paths.load(std::memory_order_relaxed)) return site_at(return_address);
  // This makes our caller save the base pointer, where unwinding finds it if a frame needs it.
#if defined(__x86_64__)
  asm volatile("" ::: "rbx");
#endif
  return find_path_of_call(return_address);
}

// The frames of this module are ours, and pass calls on.
void hide_wrappers_at(const void* address) noexcept;

// For a region or task that this call makes: the path from which its body goes on.
PathId path_to_continue(Site call) noexcept;
// The same call, with the start of its body as its site.
Site with_body(Site call, Site body) noexcept;

// What a thread's paths continue, while it runs a body that was made elsewhere. It is one word, so that a signal
// handler sees it whole.
class Origin {
 public:
  Origin() = default;
  // The OpenMP runtime's frame that calls the body reaches above `anchor`, and all that it calls lies below.
  Origin(PathId path, const void* anchor) noexcept
      : bits_(std::bit_cast<U64>(anchor) >> alignment_bits << path_bits | path) {}

  [[nodiscard]] PathId path() const noexcept { return bits_ % (1U << path_bits); }
  [[nodiscard]] U64 anchor() const noexcept { return bits_ >> path_bits << alignment_bits; }

 private:
  static constexpr unsigned alignment_bits = 4;

  U64 bits_ = 0;
};
[[gnu::tls_model("initial-exec")]] extern constinit thread_local std::atomic<Origin> thread_origin;

// Returns the origin to go back to. Without a path, the thread's own stack goes on.
inline Origin continue_from(PathId path, const void* anchor) noexcept {
  const Origin outer = thread_origin.load(std::memory_order_relaxed);
  if (path != 0) thread_origin.store({path, anchor}, std::memory_order_relaxed);
  return outer;
}
inline void go_back_to(Origin outer) noexcept { thread_origin.store(outer, std::memory_order_relaxed); }

}  // namespace hpctrace::stacks
#pragma GCC visibility pop
