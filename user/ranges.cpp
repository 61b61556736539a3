#include "user/ranges.hpp"

#include <deque>

#include "user/thread_regions.hpp"

namespace hpctrace::user {
namespace {

// Ranges that have ended on another thread than their own, which has not seen that yet.
constinit std::atomic<std::uint64_t> ends_elsewhere = 0;
constinit std::mutex ended_lock;

std::deque<RangeOwner>& ended_elsewhere() {
  static auto& owners = *new std::deque<RangeOwner>;
  return owners;
}

[[gnu::cold, gnu::noinline]] void catch_up(ThreadRegions& thread) noexcept {
  const Uninterrupted guard;
  // The caller is a library's or a header's function, so only the path shows the program's line.
  if (!std::exchange(thread.has_ranges, true)) static_cast<void>(stacks::start());
  const std::lock_guard lock(ended_lock);
  thread.ends_seen = ends_elsewhere;
  std::erase_if(ended_elsewhere(), [&](RangeOwner owner) { return thread.end(owner); });
}

[[gnu::always_inline]] inline ThreadRegions* ranges() noexcept {
  ThreadRegions* const thread = regions();
  if (thread != nullptr && (!thread->has_ranges || thread->ends_seen != ends_elsewhere.load(std::memory_order_relaxed)))
      [[unlikely]]
    catch_up(*thread);
  return thread;
}

bool has_kokkos() noexcept {
  static const bool is_declared = add_source(kokkos::provider, "kokkos", kokkos::events);
  return is_declared;
}

[[gnu::always_inline]] inline void begin_kokkos(RangeOwner owner, const char* label, const void* return_address,
                                                const auto& enter, auto... details) noexcept {
  ThreadRegions* const thread = ranges();
  if (thread == nullptr || !has_kokkos()) return;
  thread->begin(
      owner, thread->kokkos_labels.find(label), [=] { return stacks::path_of_call(return_address); }, enter,
      details...);
}

}  // namespace

void begin_range(RangeOwner owner, const char* name, const void* return_address) noexcept {
  if (ThreadRegions* thread = ranges())
    thread->begin(owner, thread->names.find(name), [=] { return stacks::path_of_call(return_address); }, region_enter);
}

void end_range(RangeOwner owner) noexcept {
  if (ThreadRegions* thread = ranges()) thread->end(owner);
}

void end_shared_range(RangeOwner owner) noexcept {
  constexpr std::size_t most_kept = 1024;
  if (ThreadRegions* thread = ranges(); thread == nullptr || thread->end(owner)) return;
  const Uninterrupted guard;
  const std::lock_guard lock(ended_lock);
  if (ended_elsewhere().size() == most_kept) ended_elsewhere().pop_front();
  ended_elsewhere().push_back(owner);
  ++ends_elsewhere;
}

void mark(const char* name, const void* return_address) noexcept {
  begin_range(owner_at(&ended_lock), name, return_address);
  end_range(owner_at(&ended_lock));
}

void begin_kokkos_kernel(RangeOwner owner, const char* label, kokkos::Pattern pattern,
                         const void* return_address) noexcept {
  begin_kokkos(owner, label, return_address, kokkos::kernel_enter, pattern);
}

void begin_kokkos_copy(RangeOwner owner, const char* label, std::uint64_t bytes, const void* return_address) noexcept {
  begin_kokkos(owner, label, return_address, kokkos::deep_copy_enter, bytes);
}

void begin_kokkos_fence(RangeOwner owner, const char* label, bool is_on_device, const void* return_address) noexcept {
  begin_kokkos(owner, label, return_address, is_on_device ? kokkos::device_fence_enter : kokkos::fence_enter);
}

}  // namespace hpctrace::user
