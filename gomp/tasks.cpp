// Explicit tasks, and waiting for them. A task's id must reach whichever thread runs it, so libgomp gets a body of
// ours, and a header in front of the program's data.
#include <cstring>
#include <mutex>

#include "gomp/dependences.hpp"
#include "gomp/thread.hpp"

namespace hpctrace::gomp {
namespace {

using Copy = void(void* to, void* from);

// The flags that GCC passes.
constexpr unsigned untied = 1, final_task = 1 << 1, mergeable = 1 << 2, has_dependences = 1 << 3, upward = 1 << 8,
                   by_grain = 1 << 9, deferrable = 1 << 10, no_group = 1 << 11, has_reduction = 1 << 12,
                   detachable = 1 << 13, strict = 1 << 14;

Hex32 ompt_flags(unsigned flags, bool is_deferrable) {
  constexpr unsigned is_explicit = 4, undeferred = 1 << 27, first_of_clauses = 28;
  return Hex32{is_explicit | (is_deferrable ? 0 : undeferred) |
               (flags & (untied | final_task | mergeable)) << first_of_clauses};
}

struct Header {
  // Where libgomp expects the data's first words: a task's event, or a taskloop's bounds and reductions.
  std::array<U64, 3> words;
  Body* body;
  const Runtime* runtime;
  Id id;
  stacks::PathId path;
  std::size_t offset;  // Of the program's data, from here.
  // With a function that copies the data: that, and what it copies from.
  Copy* copy;
  void* source;
  bool takes_event;          // Whether the program's data begins with the event of a detach clause.
  bool* awaits_dependences;  // Of an undeferred task's creator.

  [[nodiscard]] void* data() { return reinterpret_cast<char*>(this) + offset; }
};

// How libgomp cuts a taskloop: the first `longer` tasks have one iteration more than `length`.
struct LoopHeader : Header {
  Iterations iterations;
  U64 length;
  U64 longer;
};

template <class Head>
void copy_data(void* to, void* from) {
  auto& source = *static_cast<Head*>(from);
  if (source.takes_event) std::memcpy(source.source, source.words.data(), sizeof(void*));
  source.copy((new (to) Head(source))->data(), source.source);
}

// Calls `create` with what libgomp takes in place of the program's data, function to copy it, size and alignment.
// Data without such a function keeps to that: libgomp treats the two differently in cancellation and in stack use.
template <class Head, class Create>
[[gnu::always_inline]] inline void with_header(Head& header, long size, long alignment, const Create& create) {
  const auto align = std::max(static_cast<std::size_t>(alignment), alignof(Head));
  const auto round_up = [align](std::size_t bytes) { return (bytes + align - 1) & ~(align - 1); };
  header.offset = round_up(sizeof header);
  const std::size_t total = header.offset + static_cast<std::size_t>(size);
  Head* block = &header;
  if (header.copy == nullptr && size > 0) {
    // Such data is only scalars, and so is small.
    block =
        new (std::bit_cast<void*>(round_up(std::bit_cast<std::size_t>(__builtin_alloca(total + align))))) Head(header);
    std::memcpy(block->data(), header.source, static_cast<std::size_t>(size));
  }
  create(block, header.copy != nullptr ? copy_data<Head> : nullptr, static_cast<long>(total), static_cast<long>(align));
}

Thread& begin_task(const Header& header, Id id) {
  Thread& thread = thread_on(*header.runtime);
  if (thread.possible_barrier) [[unlikely]]
    thread.confirm_barrier();
  record(task_enter, id);
  return thread;
}

void run_body(Thread& thread, Header& header) {
  Dependences* const outer = std::exchange(thread.dependences, nullptr);
  run_from(header.path, header.body, header.data());
  thread.drop_dependences(outer);
}

void end_dependence_wait(bool* is_waiting) {
  if (is_waiting != nullptr && std::exchange(*is_waiting, false)) record(taskwait_exit);
}

[[gnu::flatten]] void run_task(void* data) {
  auto& header = *static_cast<Header*>(data);
  end_dependence_wait(header.awaits_dependences);
  run_body(begin_task(header, header.id), header);
  record(task_exit, header.id, TaskStatus::complete);
}

// The events of tasks with a detach clause. One may be fulfilled before, while or after its task runs.
class Events {
 public:
  // The lock keeps a task's end and its fulfilment in order. A forked child may find it taken, and needs none.
  void end_task(U64 event, Id task) {
    if (!may_record_again()) return;
    const std::lock_guard guard(lock_);
    const bool is_fulfilled = tasks_.erase(event) != 0;
    if (is_fulfilled) {
      record(task_fulfill, task);
    } else {
      tasks_[event] = task;
    }
    record(task_exit, task, is_fulfilled ? TaskStatus::complete : TaskStatus::detached);
  }

  void fulfill(U64 event) {
    if (!may_record_again()) return;
    const std::lock_guard guard(lock_);
    if (const auto waiting = tasks_.extract(event); waiting && waiting.mapped() != 0) {
      record(task_fulfill, waiting.mapped());
    } else {
      tasks_[event] = 0;
    }
  }

  static Events& all() {
    static auto& events = *new Events;
    return events;
  }

 private:
  std::mutex lock_;
  std::unordered_map<U64, Id> tasks_;  // Zero while the task has yet to end.
};

void run_detachable_task(void* data) {
  auto& header = *static_cast<Header*>(data);
  if (header.takes_event && header.copy == nullptr) std::memcpy(header.data(), header.words.data(), sizeof(void*));
  end_dependence_wait(header.awaits_dependences);
  run_body(begin_task(header, header.id), header);
  Events::all().end_task(header.words[0], header.id);
}

void on_fulfill(Call call, U64 event) {
  thread_of(call);
  Events::all().fulfill(event);
  call.pass_on(event);
}

// Older compilers pass fewer arguments, and do not set the flags that make libgomp read the rest.
[[gnu::flatten]] void on_task(Call call, Body* body, void* data, Copy* copy, long size, long alignment,
                              bool is_deferrable, unsigned flags, void** clauses, int priority, void* event) {
  Thread& thread = thread_of(call);
  const bool can_detach = (flags & detachable) != 0;
  const Made made = thread.made_by(call.return_address, body);
  Header header{.words = {},
                .body = body,
                .runtime = &call.runtime(),
                .id = next_id(),
                .path = made.path,
                .offset = 0,
                .copy = copy,
                .source = data,
                .takes_event = can_detach && data != nullptr,
                .awaits_dependences = nullptr};
  record(task_create, header.id, ompt_flags(flags, is_deferrable), made.site);
  bool is_waiting = false;
  if ((flags & has_dependences) != 0 && may_record_again()) {
    if (thread.dependences == nullptr) thread.dependences = new Dependences;
    thread.dependences->add(header.id, clauses);
    if (!is_deferrable) {
      is_waiting = true;
      header.awaits_dependences = &is_waiting;
      record(taskwait_enter, site_of(body));
    }
  }
  with_header(header, size, alignment, [&](Header* block, auto... layout) {
    call.pass_on(can_detach ? run_detachable_task : run_task, block, layout..., is_deferrable, flags, clauses, priority,
                 event);
  });
  end_dependence_wait(&is_waiting);  // If it was cancelled.
}

void run_loop_task(void* data) {
  auto& header = *static_cast<LoopHeader*>(data);
  std::memcpy(header.data(), header.words.data(), 2 * sizeof(U64));
  const U64 start = header.iterations.before(header.words[0]);
  const U64 in_longer = header.longer * (header.length + 1);
  const Id id = header.id +
                (start < in_longer ? start / (header.length + 1) : header.longer + (start - in_longer) / header.length);
  Thread& thread = begin_task(header, id);
  if (options.records_chunks)
    record(dispatch, ChunkKind::taskloop_chunk, start, header.iterations.before(header.words[1]) - start);
  run_body(thread, header);
  record(task_exit, id, TaskStatus::complete);
}

// Returns the number of tasks. `wanted` is that number, or the size of a grain, or zero.
U64 cut_loop(LoopHeader& header, unsigned flags, U64 wanted) {
  const U64 count = header.iterations.count;
  if (count == 0) return 0;
  if ((flags & by_grain) != 0 && (flags & strict) != 0) {
    header.length = std::max(wanted, U64{1});
    return (count - 1) / header.length + 1;
  }
  if (wanted == 0) wanted = static_cast<U64>(header.runtime->num_threads());
  const U64 tasks = std::clamp((flags & by_grain) != 0 ? count / wanted : wanted, U64{1}, count);
  header.length = count / tasks;
  header.longer = count % tasks;
  return tasks;
}

// libgomp makes the tasks and waits for them in this one call.
template <class Index>
void on_taskloop(Call call, Body* body, void* data, Copy* copy, long size, long alignment, unsigned flags,
                 unsigned long wanted, int priority, Index first, Index end, Index step) {
  Thread& thread = thread_of(call);
  LoopHeader header{};
  header.body = body;
  header.runtime = &call.runtime();
  header.copy = copy;
  header.source = data;
  header.iterations = iterations(std::is_signed_v<Index> ? step > 0 : (flags & upward) != 0, first, end, step);
  if ((flags & has_reduction) != 0) std::memcpy(header.words.data(), data, sizeof header.words);
  const U64 tasks = cut_loop(header, flags, wanted);
  header.id = reserve_ids(tasks);
  const Made made = thread.made_by(call.return_address, body);
  header.path = made.path;

  const Site site = site_of(body);
  const bool waits = (flags & no_group) == 0;
  if (waits) record(taskgroup_enter, site);
  record(work_enter, WorkKind::taskloop, header.iterations.count, site);
  for (U64 task = 0; task < tasks && is_wanted(task_create.id); ++task)
    record(task_create, header.id + task, ompt_flags(flags, (flags & deferrable) != 0), made.site);
  if (waits) {
    record(work_exit);
    record(taskgroup_wait_enter, site);
  }
  with_header(header, size, alignment, [&](Header* block, auto... layout) {
    call.pass_on(run_loop_task, block, layout..., flags, wanted, priority, first, end, step);
  });
  record(waits ? taskgroup_wait_exit : work_exit);
  if (waits) record(taskgroup_exit);
}

void on_taskwait(Call call) {
  thread_of(call).drop_dependences();
  record(taskwait_enter, site_of(call));
  call.pass_on();
  record(taskwait_exit);
}

void on_taskwait_depend(Call call, void** clauses) {
  thread_of(call);
  record(taskwait_enter, site_of(call));
  call.pass_on(clauses);
  record(taskwait_exit);
}

void on_taskgroup(Call call) {
  thread_of(call);
  record(taskgroup_enter, site_of(call));
  call.pass_on();
}

void on_taskgroup_end(Call call) {
  thread_of(call);
  record(taskgroup_wait_enter, Site{});  // That of the taskgroup.
  call.pass_on();
  record(taskgroup_wait_exit);
  record(taskgroup_exit);
}

constexpr std::array task_functions{
    handled_by<on_task>("GOMP_task"),
    handled_by<on_taskloop<long>>("GOMP_taskloop"),
    handled_by<on_taskloop<unsigned long long>>("GOMP_taskloop_ull"),
    handled_by<on_taskwait>("GOMP_taskwait"),
    handled_by<on_taskwait_depend>("GOMP_taskwait_depend"),
    handled_by<on_taskgroup>("GOMP_taskgroup_start"),
    handled_by<on_taskgroup_end>("GOMP_taskgroup_end"),
    handled_by<on_fulfill>("omp_fulfill_event omp_fulfill_event_"),
};

}  // namespace

std::span<const EntryPoint> task_entry_points() { return task_functions; }

}  // namespace hpctrace::gomp
