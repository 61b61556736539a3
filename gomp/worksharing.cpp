// Loops, sections, single, barriers and cancellation. GCC compiles static loops and `masked` inline.
#include "gomp/thread.hpp"

namespace hpctrace::gomp {
namespace {

using Unsigned = unsigned long long;

template <class Result = void, class... Arguments>
Result wait(Call call, Thread& thread, BarrierKind kind, Site site, Arguments... arguments) {
  thread.end_work();
  thread.drop_dependences();
  record(barrier_enter, kind, site);
  if constexpr (std::is_void_v<Result>) {
    call.pass_on(arguments...);
    record(barrier_exit);
  } else {
    const auto result = call.pass_on<Result>(arguments...);
    record(barrier_exit);
    return result;
  }
}

// GCC's code makes this one call for an explicit barrier, and for that after a static loop or `single`.
template <class Result>
Result on_barrier(Call call) {
  return wait<Result>(call, thread_of(call), BarrierKind::barrier, site_of(call));
}

template <class Result>
Result on_work_end(Call call) {
  Thread& thread = thread_of(call);
  const Work& work = thread.member->work;
  return wait<Result>(call, thread, BarrierKind::workshare_barrier, work.kind != no_work ? work.site : site_of(call));
}

void on_work_end_nowait(Call call) {
  thread_of(call).end_work();
  call.pass_on();
}

void on_task_reduction_end(Call call, bool is_cancelled) {
  if (is_cancelled) return call.pass_on(is_cancelled);
  wait(call, thread_of(call), BarrierKind::runtime_barrier, site_of(call), is_cancelled);
}

template <class Index>
bool with_chunk(Call call, bool has_chunk, const Index* first, const Index* end) {
  if (!options.records_chunks || !has_chunk || first == nullptr) return has_chunk;
  const Iterations& all = thread_of(call).member->work.iterations;
  const U64 start = all.before(static_cast<U64>(*first));
  record(dispatch, ChunkKind::loop_chunk, start, all.before(static_cast<U64>(*end)) - start);
  return true;
}

// Of a doacross loop, which shares out the outermost of its dimensions.
template <class Index>
Iterations iterations(unsigned /*dimensions*/, Index* counts) {
  return {.count = static_cast<U64>(counts[0])};
}
using gomp::iterations;

template <class Index, class... Bounds>
struct Loop {
  static void begin(Call call, unsigned long schedule, Bounds... bounds) {
    thread_of(call).begin_work({loop_kind(schedule, call.runtime()), site_of(call), iterations(bounds...)});
  }

  template <unsigned long schedule>
  static bool chunked(Call call, Bounds... bounds, Index chunk, Index* first, Index* end) {
    begin(call, schedule, bounds...);
    return with_chunk(call, call.pass_on<bool>(bounds..., chunk, first, end), first, end);
  }

  static bool unscheduled(Call call, Bounds... bounds, Index* first, Index* end) {
    begin(call, at_run_time, bounds...);
    return with_chunk(call, call.pass_on<bool>(bounds..., first, end), first, end);
  }

  // With task reductions, a scan or a conditional lastprivate.
  static bool general(Call call, Bounds... bounds, long schedule, Index chunk, Index* first, Index* end,
                      void* reductions, void* memory) {
    // Here, `auto` stands for a nonmonotonic schedule that is chosen at run time.
    constexpr long nonmonotonic_at_run_time = 4;
    begin(call, schedule == nonmonotonic_at_run_time ? at_run_time : static_cast<unsigned long>(schedule), bounds...);
    return with_chunk(call, call.pass_on<bool>(bounds..., schedule, chunk, first, end, reductions, memory), first, end);
  }
};

// The schedule only gives each its own thunks.
template <class Index, unsigned long schedule>
bool on_next_chunk(Call call, Index* first, Index* end) {
  return with_chunk(call, call.pass_on<bool>(first, end), first, end);
}

// They count from 1, and 0 is none.
unsigned with_section(unsigned section) {
  if (options.records_chunks && section != 0) record(dispatch, ChunkKind::section, section - 1, 1);
  return section;
}

template <class... Rest>
unsigned on_sections(Call call, unsigned count, Rest... rest) {
  thread_of(call).begin_work({WorkKind::sections, site_of(call), {.count = count}});
  return with_section(call.pass_on<unsigned>(count, rest...));
}

unsigned on_next_section(Call call) { return with_section(call.pass_on<unsigned>()); }

void begin_single(const Thread& thread, Call call, bool is_executor) {
  thread.begin_work({is_executor ? WorkKind::single : WorkKind::single_skipped, site_of(call), {.count = 1}});
  // Outside a region, nothing may come that would end it.
  if (!is_executor || thread.member->region == nullptr) thread.end_work();
}

bool on_single(Call call) {
  const Thread& thread = thread_of(call);
  const bool is_executor = call.pass_on<bool>();
  begin_single(thread, call, is_executor);
  return is_executor;
}

// With copyprivate, all but the first thread to come wait in here, and may run tasks meanwhile.
void* on_single_copy(Call call) {
  Thread& thread = thread_of(call);
  thread.end_work();
  if (is_wanted(barrier_enter.id)) thread.possible_barrier = {this_thread().now(), site_of(call)};
  void* values = call.pass_on<void*>();
  if (values != nullptr) {
    if (thread.possible_barrier) thread.confirm_barrier();
    record(barrier_exit);
  }
  thread.possible_barrier.reset();
  begin_single(thread, call, values == nullptr);
  return values;
}

void on_single_copy_end(Call call, void* values) {
  Thread& thread = thread_of(call);
  const Work& work = thread.member->work;
  wait(call, thread, BarrierKind::workshare_barrier, work.kind != no_work ? work.site : site_of(call), values);
}

template <class... Condition>
bool on_cancel(Call call, int construct, Condition... condition) {
  // OMPT's flags, in which those of loops and sections have changed places.
  constexpr unsigned loop = 2, sections = 4, activated = 0x10, detected = 0x20;
  if (!call.pass_on<bool>(construct, condition...)) return false;
  thread_of(call);
  const auto kind = static_cast<unsigned>(construct);
  const unsigned flags = kind == loop ? sections : kind == sections ? loop : kind;
  record(cancel, Hex32{flags | ((false || ... || condition) ? activated : detected)}, site_of(call));
  return true;
}

using Signed = Loop<long, long, long, long>;
using Wide = Loop<Unsigned, bool, Unsigned, Unsigned, Unsigned>;
using SignedDoacross = Loop<long, unsigned, long*>;
using WideDoacross = Loop<Unsigned, unsigned, Unsigned*>;

constexpr std::array worksharing_functions{
    handled_by<on_barrier<void>>("GOMP_barrier"),
    handled_by<on_barrier<bool>>("GOMP_barrier_cancel"),
    handled_by<on_work_end<void>>("GOMP_loop_end GOMP_sections_end"),
    handled_by<on_work_end<bool>>("GOMP_loop_end_cancel GOMP_sections_end_cancel"),
    handled_by<on_work_end_nowait>("GOMP_loop_end_nowait GOMP_sections_end_nowait"),
    handled_by<on_task_reduction_end>("GOMP_workshare_task_reduction_unregister"),

    handled_by<&Signed::chunked<statically>>("GOMP_loop_static_start GOMP_loop_ordered_static_start"),
    handled_by<&Signed::chunked<dynamically>>(
        "GOMP_loop_dynamic_start GOMP_loop_nonmonotonic_dynamic_start GOMP_loop_ordered_dynamic_start"),
    handled_by<&Signed::chunked<guided>>(
        "GOMP_loop_guided_start GOMP_loop_nonmonotonic_guided_start GOMP_loop_ordered_guided_start"),
    handled_by<&Signed::unscheduled>("GOMP_loop_runtime_start GOMP_loop_nonmonotonic_runtime_start "
                                     "GOMP_loop_maybe_nonmonotonic_runtime_start GOMP_loop_ordered_runtime_start"),
    handled_by<&Signed::general>("GOMP_loop_start GOMP_loop_ordered_start"),
    handled_by<&SignedDoacross::chunked<statically>>("GOMP_loop_doacross_static_start"),
    handled_by<&SignedDoacross::chunked<dynamically>>("GOMP_loop_doacross_dynamic_start"),
    handled_by<&SignedDoacross::chunked<guided>>("GOMP_loop_doacross_guided_start"),
    handled_by<&SignedDoacross::unscheduled>("GOMP_loop_doacross_runtime_start"),
    handled_by<&SignedDoacross::general>("GOMP_loop_doacross_start"),
    handled_by<on_next_chunk<long, statically>>("GOMP_loop_static_next GOMP_loop_ordered_static_next"),
    handled_by<on_next_chunk<long, dynamically>>(
        "GOMP_loop_dynamic_next GOMP_loop_nonmonotonic_dynamic_next GOMP_loop_ordered_dynamic_next"),
    handled_by<on_next_chunk<long, guided>>(
        "GOMP_loop_guided_next GOMP_loop_nonmonotonic_guided_next GOMP_loop_ordered_guided_next"),
    handled_by<on_next_chunk<long, at_run_time>>(
        "GOMP_loop_runtime_next GOMP_loop_nonmonotonic_runtime_next GOMP_loop_maybe_nonmonotonic_runtime_next "
        "GOMP_loop_ordered_runtime_next"),

    handled_by<&Wide::chunked<statically>>("GOMP_loop_ull_static_start GOMP_loop_ull_ordered_static_start"),
    handled_by<&Wide::chunked<dynamically>>(
        "GOMP_loop_ull_dynamic_start GOMP_loop_ull_nonmonotonic_dynamic_start GOMP_loop_ull_ordered_dynamic_start"),
    handled_by<&Wide::chunked<guided>>(
        "GOMP_loop_ull_guided_start GOMP_loop_ull_nonmonotonic_guided_start GOMP_loop_ull_ordered_guided_start"),
    handled_by<&Wide::unscheduled>(
        "GOMP_loop_ull_runtime_start GOMP_loop_ull_nonmonotonic_runtime_start "
        "GOMP_loop_ull_maybe_nonmonotonic_runtime_start GOMP_loop_ull_ordered_runtime_start"),
    handled_by<&Wide::general>("GOMP_loop_ull_start GOMP_loop_ull_ordered_start"),
    handled_by<&WideDoacross::chunked<statically>>("GOMP_loop_ull_doacross_static_start"),
    handled_by<&WideDoacross::chunked<dynamically>>("GOMP_loop_ull_doacross_dynamic_start"),
    handled_by<&WideDoacross::chunked<guided>>("GOMP_loop_ull_doacross_guided_start"),
    handled_by<&WideDoacross::unscheduled>("GOMP_loop_ull_doacross_runtime_start"),
    handled_by<&WideDoacross::general>("GOMP_loop_ull_doacross_start"),
    handled_by<on_next_chunk<Unsigned, statically>>("GOMP_loop_ull_static_next GOMP_loop_ull_ordered_static_next"),
    handled_by<on_next_chunk<Unsigned, dynamically>>(
        "GOMP_loop_ull_dynamic_next GOMP_loop_ull_nonmonotonic_dynamic_next GOMP_loop_ull_ordered_dynamic_next"),
    handled_by<on_next_chunk<Unsigned, guided>>(
        "GOMP_loop_ull_guided_next GOMP_loop_ull_nonmonotonic_guided_next GOMP_loop_ull_ordered_guided_next"),
    handled_by<on_next_chunk<Unsigned, at_run_time>>(
        "GOMP_loop_ull_runtime_next GOMP_loop_ull_nonmonotonic_runtime_next "
        "GOMP_loop_ull_maybe_nonmonotonic_runtime_next GOMP_loop_ull_ordered_runtime_next"),

    handled_by<on_sections<>>("GOMP_sections_start"),
    handled_by<on_sections<void*, void*>>("GOMP_sections2_start"),
    handled_by<on_next_section>("GOMP_sections_next"),
    handled_by<on_single>("GOMP_single_start"),
    handled_by<on_single_copy>("GOMP_single_copy_start"),
    handled_by<on_single_copy_end>("GOMP_single_copy_end"),
    handled_by<on_cancel<bool>>("GOMP_cancel"),
    handled_by<on_cancel<>>("GOMP_cancellation_point"),
};

}  // namespace

std::span<const EntryPoint> worksharing_entry_points() { return worksharing_functions; }

}  // namespace hpctrace::gomp
