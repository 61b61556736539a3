#include "user/regions.hpp"

#include <pthread.h>

#include "core/recorder/preload.hpp"
#include "user/thread_regions.hpp"

namespace hpctrace::user {
namespace {

pthread_key_t regions_key;

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadRegions* current_regions = nullptr;

[[gnu::noinline]] ThreadRegions* start_regions() noexcept {
  if (!start_timers()) return nullptr;
  const Uninterrupted guard;
  if (current_regions == nullptr) current_regions = new ThreadRegions;
  pthread_setspecific(regions_key, current_regions);
  return current_regions;
}

bool start_timers() noexcept {
  static const bool has_started = [] {
    const Uninterrupted guard;
    if (!start_names()) return false;
    pthread_key_create(&regions_key, [](void* /*regions*/) { delete std::exchange(current_regions, nullptr); });
    if (loader::mpi_goes_untraced())
      warn_unseen(
          Runtime::mpi,
          "the timers are traced, but MPI needs the preload: set LD_PRELOAD to libhpctrace.so, or use 'hpctrace run'.");
    return true;
  }();
  return has_started && may_record_again();
}

void begin_region(const char* name, const void* return_address) noexcept {
  if (ThreadRegions* thread = regions())
    thread->begin(RangeOwner::timers, thread->names.find(name), [=] { return site_at(return_address); }, region_enter);
}

void end_region(const char* name) noexcept {
  if (ThreadRegions* thread = regions()) thread->end(thread->names.find(name));
}

void pop_region() noexcept {
  if (ThreadRegions* thread = regions()) thread->pop();
}

bool has_open_region() noexcept {
  return current_regions != nullptr && may_record_again() && !current_regions->is_empty();
}

}  // namespace hpctrace::user
