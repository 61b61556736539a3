// Parallel regions and leagues of teams. libgomp gets a body of ours, which runs the program's on each thread.
#include <sched.h>

#include "gomp/thread.hpp"

namespace hpctrace::gomp {

// What each worker reads of it lies in one cache line.
struct alignas(64) Region {
  void* reductions = nullptr;  // libgomp reads the first word of the data of a region with task reductions.
  Body* body;
  void* data;
  const Runtime* runtime;
  Id id = 0;
  stacks::PathId path = 0;
  Work work{};  // In a construct that is combined with a loop or sections.
  Member primary{};
  const void* return_address;
};

namespace {

void record_place(Thread& thread, const Runtime& runtime) {
  const int cpu = sched_getcpu();
  if (cpu != std::exchange(thread.cpu, cpu))
    record(thread_place, runtime.place_num != nullptr ? runtime.place_num() : -1, cpu);
}

void enter(Thread& thread, Member& member, const Region& region) {
  member.region = &region;
  member.outer = std::exchange(thread.member, &member);
  member.outer_dependences = std::exchange(thread.dependences, nullptr);
}

void leave(Thread& thread, const Member& member) {
  thread.member = member.outer;
  thread.drop_dependences(member.outer_dependences);
}

Thread& fork(Region& region, unsigned threads) {
  Thread& thread = thread_on(*region.runtime);
  region.id = next_id();
  const Made made = thread.made_by(region.return_address, region.body);
  region.path = made.path;
  record(parallel_enter, region.id, threads != 0 ? threads : static_cast<U32>(region.runtime->max_threads()),
         made.site);
  return thread;
}

void begin_part(Thread& thread, Member& member, const Region& region, int number) {
  const int size = region.runtime->num_threads();
  enter(thread, member, region);
  member.is_alone = size == 1;
  record(implicit_task_enter, region.id, static_cast<U32>(number), static_cast<U32>(size));
  record_place(thread, *region.runtime);
  if (region.work.kind != no_work) thread.begin_work(region.work);
}

// Without its region, a worker's last barrier would seem to last through the serial time that follows.
bool shows_join(const Member& member) { return !member.is_alone && gate.filtered[parallel_enter.id] == 0; }

void end_part(Thread& thread, const Member& member) {
  thread.end_work();
  if (shows_join(member)) record(barrier_enter, BarrierKind::join_barrier, site_of(member.region->body));
  leave(thread, member);
}

void run_part(void* data) {
  auto& region = *static_cast<Region*>(data);
  const int number = region.runtime->thread_num();
  Thread& thread = thread_on(*region.runtime, number != 0);
  if (number != 0 && options.records_late_ends) thread.record_late_ends();
  Member member;
  begin_part(thread, member, region, number);
  run_from(region.path, region.body, region.data);
  end_part(thread, member);
  if (number == 0) {
    region.primary.is_alone = member.is_alone;
  } else {
    thread.has_late_ends = true;
  }
}

// The three ends share one reading of the clock.
void join(const Region& region) {
  if (!is_wanted(parallel_exit.id) && !is_wanted(implicit_task_exit.id)) return;
  ThreadRecorder& recorder = this_thread();
  const Ticks now = recorder.now();
  if (shows_join(region.primary) && is_wanted(barrier_exit.id)) recorder.add(now, barrier_exit);
  if (is_wanted(implicit_task_exit.id)) recorder.add(now, implicit_task_exit);
  if (is_wanted(parallel_exit.id)) recorder.add(now, parallel_exit, region.id);
}

Region region_of(Call call, Body* body, void* data, WorkKind kind = no_work, const Iterations& shared = {}) {
  return {.body = body,
          .data = data,
          .runtime = &call.runtime(),
          .work = {kind, site_of(body), shared},
          .return_address = call.return_address};
}

// A region in one call, whose last argument is `flags`.
struct Whole {
  template <class... Rest>
  static void run(Call call, Region&& region, unsigned threads, Rest... rest) {
    fork(region, threads);
    call.pass_on(run_part, &region, threads, rest...);
    join(region);
  }
};

// Before GCC 4.9, the program itself runs the primary thread's part, between a call to start and one to end.
struct Split {
  template <class... Rest>
  static void run(Call call, const Region& described, unsigned threads, Rest... rest) {
    auto* region = new Region(described);
    Thread& thread = fork(*region, threads);
    call.pass_on(run_part, region, threads, rest...);
    begin_part(thread, region->primary, *region, 0);
  }
};

void on_parallel_end(Call call) {
  Thread& thread = thread_of(call);
  const Region* region = thread.member->region;
  if (region == nullptr || thread.member != &region->primary) return call.pass_on();
  end_part(thread, region->primary);
  call.pass_on();
  join(*region);
  delete region;
}

template <class Form, class... Flags>
struct Forks {
  static void plain(Call call, Body* body, void* data, unsigned threads, Flags... flags) {
    Form::run(call, region_of(call, body, data), threads, flags...);
  }

  static void sections(Call call, Body* body, void* data, unsigned threads, unsigned count, Flags... flags) {
    Form::run(call, region_of(call, body, data, WorkKind::sections, {.count = count}), threads, count, flags...);
  }

  template <class... Chunk>
  struct Loops {
    template <unsigned long schedule>
    static void loop(Call call, Body* body, void* data, unsigned threads, long first, long end, long step,
                     Chunk... chunk, Flags... flags) {
      Form::run(call, region_of(call, body, data, loop_kind(schedule, call.runtime()), iterations(first, end, step)),
                threads, first, end, step, chunk..., flags...);
    }
  };
};

unsigned on_parallel_reductions(Call call, Body* body, void* data, unsigned threads, unsigned flags) {
  Region region = region_of(call, body, data);
  region.reductions = *static_cast<void**>(data);
  fork(region, threads);
  const auto size = call.pass_on<unsigned>(run_part, &region, threads, flags);
  join(region);
  return size;
}

// libgomp runs the teams of a league one after another, on the thread that began it.
void run_team(void* data) {
  const auto& league = *static_cast<const Region*>(data);
  const Runtime& runtime = *league.runtime;
  Thread& thread = thread_on(runtime);
  Member member;
  enter(thread, member, league);
  record(team_enter, league.id, static_cast<U32>(runtime.team_num()), static_cast<U32>(runtime.num_teams()));
  league.body(league.data);
  leave(thread, member);
  record(team_exit);
}

void on_teams(Call call, Body* body, void* data, unsigned teams, unsigned thread_limit, unsigned flags) {
  Thread& thread = thread_of(call);
  Region league = region_of(call, body, data);
  league.id = next_id();
  record(teams_enter, league.id, teams, thread.made_by(call.return_address, body).site);
  call.pass_on(run_team, &league, teams, thread_limit, flags);
  record(teams_exit, league.id);
}

template <bool is_fatal>
void on_error(Call call, const char* message, std::size_t length) {
  thread_of(call);
  const Text text = message == nullptr ? Text() : length == SIZE_MAX ? Text(message) : Text(message, length);
  record(error, is_fatal ? 1 : 0, text, site_of(call));
  call.pass_on(message, length);
}

using New = Forks<Whole, unsigned>;
using Old = Forks<Split>;

constexpr std::array region_functions{
    handled_by<&New::plain>("GOMP_parallel"),
    handled_by<&New::sections>("GOMP_parallel_sections"),
    handled_by<&New::Loops<long>::loop<statically>>("GOMP_parallel_loop_static"),
    handled_by<&New::Loops<long>::loop<dynamically>>(
        "GOMP_parallel_loop_dynamic GOMP_parallel_loop_nonmonotonic_dynamic"),
    handled_by<&New::Loops<long>::loop<guided>>("GOMP_parallel_loop_guided GOMP_parallel_loop_nonmonotonic_guided"),
    handled_by<&New::Loops<>::loop<at_run_time>>("GOMP_parallel_loop_runtime GOMP_parallel_loop_nonmonotonic_runtime "
                                                 "GOMP_parallel_loop_maybe_nonmonotonic_runtime"),
    handled_by<on_parallel_reductions>("GOMP_parallel_reductions"),
    handled_by<&Old::plain>("GOMP_parallel_start"),
    handled_by<&Old::sections>("GOMP_parallel_sections_start"),
    handled_by<&Old::Loops<long>::loop<statically>>("GOMP_parallel_loop_static_start"),
    handled_by<&Old::Loops<long>::loop<dynamically>>("GOMP_parallel_loop_dynamic_start"),
    handled_by<&Old::Loops<long>::loop<guided>>("GOMP_parallel_loop_guided_start"),
    handled_by<&Old::Loops<>::loop<at_run_time>>("GOMP_parallel_loop_runtime_start"),
    handled_by<on_parallel_end>("GOMP_parallel_end"),
    handled_by<on_teams>("GOMP_teams_reg"),
    handled_by<on_error<false>>("GOMP_warning"),
    handled_by<on_error<true>>("GOMP_error"),
};

}  // namespace

std::span<const EntryPoint> region_entry_points() { return region_functions; }

}  // namespace hpctrace::gomp
