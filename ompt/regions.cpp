// Threads, parallel regions, worksharing and barriers.
#include <sched.h>

#include "ompt/callbacks.hpp"

namespace hpctrace::omp {
namespace {

struct ThreadState {
  int regions_led = 0;  // Open implicit tasks in which this thread is the primary one.
  int cpu = -1;
  bool just_joined = false;  // The ends that follow a join barrier share its time.
  bool in_single = false;
  bool just_began_team = false;
  Id new_league = 0;  // Begun by this thread, whose team has yet to start.
};
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState state;
constexpr Id runtime_task = inside_single - 1;

ompt_get_place_num_t get_place = nullptr;
bool records_late_ends = false;

// libomp reports a worker's last barrier and implicit task as ended only when its next region starts. A finished
// trace ends both with the region instead, so only direct mode needs these.
bool is_needless_late_end() { return state.regions_led == 0 && !records_late_ends; }

template <class... Fields>
void record_after_join(const Event<Fields...>& event, const std::type_identity_t<Fields>&... values) {
  if (!is_wanted(event.id)) return;
  ThreadRecorder& thread = this_thread();
  thread.add(state.just_joined ? thread.last_time() : thread.now(), event, values...);
}

// In GCC's code, `single` has no end. It is over at the latest with the next construct.
void end_single() {
  if (std::exchange(state.in_single, false)) record(work_exit);
}

void record_place() {
  const int cpu = sched_getcpu();
  if (cpu != std::exchange(state.cpu, cpu)) record(thread_place, get_place(), cpu);
}

void on_thread_begin(ompt_thread_t kind, ompt_data_t* /*thread*/) noexcept {
  record(thread_begin, static_cast<ThreadKind>(kind));
}

void on_thread_end(ompt_data_t* /*thread*/) noexcept { record(thread_end); }

void on_parallel_begin(ompt_data_t* /*task*/, const ompt_frame_t* /*frame*/, ompt_data_t* parallel, unsigned requested,
                       int flags, const void* call_site) noexcept {
  // libomp wraps each team of a league in a region of its own, which is not the program's.
  if (std::exchange(state.just_began_team, false) && call_site == nullptr) return;
  const Site site = name_construct(parallel, call_site, true);
  if ((flags & ompt_parallel_league) != 0) state.new_league = id_of(parallel);
  record((flags & ompt_parallel_league) != 0 ? teams_enter : parallel_enter, id_of(parallel), requested, site);
}

void on_parallel_end(ompt_data_t* parallel, ompt_data_t* /*task*/, int flags, const void* /*call_site*/) noexcept {
  if (parallel->value == 0) return;
  record_after_join((flags & ompt_parallel_league) != 0 ? teams_exit : parallel_exit, id_of(parallel));
  state.just_joined = false;
}

void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* parallel, ompt_data_t* task, unsigned size,
                      unsigned index, int flags) noexcept {
  const bool is_initial = (flags & ompt_task_initial) != 0;
  if (endpoint == ompt_scope_begin) {
    // The initial tasks of a league have a region, which libomp does not pass if there is one team. The program's
    // own has none.
    const Id league = std::exchange(state.new_league, 0);
    const Id region = league != 0 ? league : id_of(parallel);
    if (region != 0) {
      task->value = next_id() | (std::exchange(state.in_single, false) ? inside_single : 0);
      // The primary thread has the region's callers on its own stack.
      if (index == 0) {
        ++state.regions_led;
      } else {
        stacks::go_back_to({path_of(parallel), __builtin_frame_address(0)});
      }
      record(is_initial ? team_enter : implicit_task_enter, region, index, size);
      state.just_began_team = is_initial;
    } else if (!is_initial && index == 0) {
      task->value = runtime_task;
    }
    state.just_joined = false;
    record_place();
  } else if (task != nullptr && task->value == runtime_task) {
    return;
  } else if (state.regions_led > 0) {
    --state.regions_led;
    record_after_join(is_initial ? team_exit : implicit_task_exit);
    state.in_single = task != nullptr && (task->value & inside_single) != 0;
  } else if (records_late_ends) {
    record(is_initial ? team_exit : implicit_task_exit);
  }
}

void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t* /*parallel*/, ompt_data_t* /*task*/,
             std::uint64_t count, const void* call_site) noexcept {
  if (kind != ompt_work_taskloop) {
    if (endpoint == ompt_scope_begin) end_single();
    state.in_single = endpoint == ompt_scope_begin && kind == ompt_work_single_executor;
  }
  record_end(endpoint, work_enter, work_exit, static_cast<WorkKind>(kind), count, site_at(call_site));
}

void on_dispatch(ompt_data_t* /*parallel*/, ompt_data_t* /*task*/, ompt_dispatch_t kind,
                 ompt_data_t instance) noexcept {
  // ompt_dispatch_chunk_t, which LLVM 14's header lacks.
  struct Chunk {
    std::uint64_t start;
    std::uint64_t iterations;
  };
  Chunk chunk{.start = kind == ompt_dispatch_iteration ? instance.value : 0, .iterations = 1};
  if (kind > ompt_dispatch_section) chunk = *static_cast<const Chunk*>(instance.ptr);
  record(dispatch, static_cast<ChunkKind>(kind), chunk.start, chunk.iterations);
}

void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t* /*parallel*/, ompt_data_t* /*task*/,
               const void* call_site) noexcept {
  record_end(endpoint, masked_enter, masked_exit, site_at(call_site));
}

// A barrier is nothing but its wait, so one pair of records serves both.
void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t* /*parallel*/, ompt_data_t* /*task*/,
             const void* call_site) noexcept {
  if (kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup)
    return on_task_wait(kind, endpoint, call_site);
  const bool joins = kind == ompt_sync_region_barrier_implicit_parallel || kind == ompt_sync_region_barrier_teams;
  // Without its region, a worker's last barrier would seem to last through the serial time that follows.
  if (joins && gate.filtered[parallel_enter.id] != 0) return;
  if (endpoint == ompt_scope_begin) {
    end_single();
    record(barrier_enter, static_cast<BarrierKind>(kind), site_at(call_site));
  } else if (!joins || !is_needless_late_end()) {
    record(barrier_exit);
    state.just_joined = joins && is_wanted(barrier_exit.id);
  }
}

void on_reduction(ompt_sync_region_t /*kind*/, ompt_scope_endpoint_t endpoint, ompt_data_t* /*parallel*/,
                  ompt_data_t* /*task*/, const void* call_site) noexcept {
  record_end(endpoint, reduction_enter, reduction_exit, site_at(call_site));
}

void on_cancel(ompt_data_t* /*task*/, int flags, const void* call_site) noexcept {
  record(cancel, static_cast<Hex32>(flags), site_at(call_site));
}

void on_flush(ompt_data_t* /*thread*/, const void* call_site) noexcept { record(flush, site_at(call_site)); }

void on_error(ompt_severity_t severity, const char* message, std::size_t length, const void* call_site) noexcept {
  record(error, severity == ompt_fatal ? 1 : 0, message != nullptr ? Text(message, length) : Text(),
         site_at(call_site));
}

}  // namespace

void register_regions(Registry& registry) {
  get_place = registry.find<ompt_get_place_num_t>("ompt_get_place_num");
  records_late_ends = !records_are_buffered();
  registry.add<ompt_callback_thread_begin_t>(ompt_callback_thread_begin, "thread_begin", on_thread_begin);
  registry.add<ompt_callback_thread_end_t>(ompt_callback_thread_end, "thread_end", on_thread_end);
  registry.add<ompt_callback_parallel_begin_t>(ompt_callback_parallel_begin, "parallel_begin", on_parallel_begin);
  registry.add<ompt_callback_parallel_end_t>(ompt_callback_parallel_end, "parallel_end", on_parallel_end);
  registry.add<ompt_callback_implicit_task_t>(ompt_callback_implicit_task, "implicit_task", on_implicit_task);
  registry.add<ompt_callback_work_t>(ompt_callback_work, "work", on_work);
  registry.add<ompt_callback_masked_t>(ompt_callback_masked, "masked", on_masked);
  registry.add<ompt_callback_sync_region_t>(ompt_callback_sync_region_wait, "sync_region_wait", on_wait);
  registry.add<ompt_callback_sync_region_t>(ompt_callback_reduction, "reduction", on_reduction);
  registry.add<ompt_callback_cancel_t>(ompt_callback_cancel, "cancel", on_cancel);
  registry.add<ompt_callback_flush_t>(ompt_callback_flush, "flush", on_flush);
  registry.add<ompt_callback_error_t>(ompt_callback_error, "error", on_error);
  if (wants_omp_dispatch()) registry.add<ompt_callback_dispatch_t>(ompt_callback_dispatch, "dispatch", on_dispatch);
}

}  // namespace hpctrace::omp
