// What we keep of a thread that has called libgomp or works for it.
#pragma once

#include <vector>

#include "core/recorder/openmp.hpp"
#include "core/stacks/calls.hpp"
#include "gomp/entry_points.hpp"

namespace hpctrace::gomp {

using namespace omp;

// What GCC makes of the body of a region or task.
using Body = void(void* data);

// The line of a call to libgomp is often the statement's before it, but a body begins at its pragma. Sites are
// return addresses, and so lie one past what they name.
inline Site site_of(Body* body) { return Site{reinterpret_cast<std::uintptr_t>(body) + 1}; }
inline Site site_of(Call call) { return site_at(call.return_address); }

// Where a region or task is made: the site to record, and the path from which its body goes on.
struct Made {
  Site site;
  stacks::PathId path;
};

// The program's frames hang on to `path`. No tail call may take this frame away meanwhile.
[[gnu::noinline]] inline void run_from(stacks::PathId path, Body* body, void* data) {
  const stacks::Origin outer = stacks::continue_from(path, __builtin_frame_address(0));
  body(data);
  stacks::go_back_to(outer);
}

inline constexpr WorkKind no_work{};

// A loop's values, in arithmetic that wraps, whatever the type of its variable.
struct Iterations {
  U64 first = 0;
  U64 stride = 1;  // Without its sign.
  bool is_upward = true;
  U64 count = 0;

  // How many come before the one with this value.
  [[nodiscard]] U64 before(U64 value) const {
    const U64 distance = is_upward ? value - first : first - value;
    return distance == 0 || stride == 0 ? 0 : (distance - 1) / stride + 1;
  }
};

template <class Index>
Iterations iterations(bool is_upward, Index first, Index end, Index step) {
  const auto bits = static_cast<U64>(step);
  Iterations all{.first = static_cast<U64>(first), .stride = is_upward ? bits : -bits, .is_upward = is_upward};
  if (is_upward ? first < end : first > end) all.count = all.before(static_cast<U64>(end));
  return all;
}
inline Iterations iterations(long first, long end, long step) { return iterations(step > 0, first, end, step); }

struct Work {
  WorkKind kind = no_work;
  Site site{};
  Iterations iterations{};
};

// `schedule` is a value of omp_sched_t, or 0 for the one chosen at run time.
WorkKind loop_kind(unsigned long schedule, const Runtime& runtime);
inline constexpr unsigned long at_run_time = 0, statically = 1, dynamically = 2, guided = 3;

struct Region;
class Dependences;

// A thread's part in a region.
struct Member {
  const Region* region = nullptr;
  Member* outer = nullptr;
  Dependences* outer_dependences = nullptr;
  bool is_alone = true;
  Work work{};  // The open one.
};

struct Thread {
  struct NestLock {
    const void* lock;
    int depth;
  };

  const Runtime* runtime = nullptr;  // That of the last call.
  Member outside_regions;
  Member* member = &outside_regions;
  Dependences* dependences = nullptr;  // Among the children of the running task, once one has any.
  // While libgomp has yet to say whether a call is a barrier: since when, and where.
  std::optional<std::pair<Ticks, Site>> possible_barrier;
  std::vector<NestLock> nest_locks;
  int cpu = -1;
  bool has_late_ends = false;  // A worker does not come back to us from its region's last barrier.

  // One place often makes many in a row.
  std::pair<Site, Body*> last_maker{};
  Made last_made{};

  [[gnu::always_inline]] Made made_by(const void* return_address, Body* body) noexcept {
    const Site call = stacks::path_of_call(return_address);
    if (std::exchange(last_maker, {call, body}) != std::pair(call, body))
      last_made = {stacks::with_body(call, site_of(body)), stacks::path_to_continue(call)};
    return last_made;
  }

  void begin_work(const Work& work) const noexcept {
    end_work();
    member->work = work;
    record(work_enter, work.kind, work.iterations.count, work.site);
  }
  // GCC's code gives `single` no end. It is over at the latest with the next construct.
  void end_work() const noexcept {
    if (std::exchange(member->work.kind, no_work) != no_work) record(work_exit);
  }

  void confirm_barrier() noexcept;
  void record_late_ends() noexcept;
  // When the running task's children are done, or it is. Goes on with `others`.
  void drop_dependences(Dependences* others = nullptr) noexcept {
    if (dependences != nullptr) [[unlikely]]
      delete_dependences();
    dependences = others;
  }
  void delete_dependences() const noexcept;
};

struct Options {
  bool records_chunks = false;
  bool records_late_ends = false;  // A finished trace ends a worker's slices with the region; direct mode cannot.
};
extern constinit Options options;

[[gnu::tls_model("initial-exec")]] extern constinit thread_local Thread* current_thread;
Thread& meet(const Runtime& runtime, bool is_worker) noexcept;

// Comes before a call's first record. The process's first starts the recorder.
inline Thread& thread_on(const Runtime& runtime, bool is_worker = false) noexcept {
  Thread* thread = current_thread;
  return thread != nullptr && thread->runtime == &runtime ? *thread : meet(runtime, is_worker);
}
inline Thread& thread_of(Call call) noexcept { return thread_on(call.runtime()); }

}  // namespace hpctrace::gomp
