// Explicit tasks, their dependences, and waiting for them.
#include <vector>

#include "ompt/callbacks.hpp"

namespace hpctrace::omp {
namespace {

struct RunningTask {
  Id task;
  Id interrupted;  // The task that the thread goes back to.
  stacks::Origin outer;
};

// The explicit tasks on this thread's stack. An untied one leaves it when suspended, and may go on elsewhere.
std::vector<RunningTask>& running_tasks() {
  // A pointer, because a thread_local's destructor would run before the runtime's last callbacks.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local std::vector<RunningTask>* tasks = nullptr;
  if (tasks == nullptr) [[unlikely]]
    tasks = new std::vector<RunningTask>;
  return *tasks;
}

void on_task_create(ompt_data_t* /*parent*/, const ompt_frame_t* /*frame*/, ompt_data_t* task, int flags,
                    int /*has_dependences*/, const void* call_site) noexcept {
  // `taskwait depend` comes as a task of its own, which never runs. libomp insists that its data stays zero.
  if ((flags & ompt_task_taskwait) != 0) return record(taskwait_enter, site_at(call_site));
  // An undeferred task runs on top of its creator, which may even call its body itself.
  const Site site = name_construct(task, call_site, (flags & ompt_task_undeferred) == 0);
  record(task_create, id_of(task), static_cast<Hex32>(flags), site);
}

void on_task_schedule(ompt_data_t* prior_data, ompt_task_status_t status, ompt_data_t* next_data) noexcept {
  const Id prior = id_of(prior_data);
  if (status == ompt_taskwait_complete) return record(taskwait_exit);
  if (status == ompt_task_early_fulfill || status == ompt_task_late_fulfill) return record(task_fulfill, prior);

  std::vector<RunningTask>& running = running_tasks();
  const bool prior_runs_here = !running.empty() && running.back().task == prior;
  const bool switches = status == ompt_task_switch || status == ompt_task_yield;
  if (switches && !(prior_runs_here && running.back().interrupted == id_of(next_data))) {
    running.push_back({.task = id_of(next_data),
                       .interrupted = prior,
                       .outer = stacks::continue_from(path_of(next_data), __builtin_frame_address(0))});
    return record(task_enter, id_of(next_data));
  }
  // A task can end where it is not running: cancelled before its start, or untied and last run elsewhere.
  if (prior_runs_here) {
    stacks::go_back_to(running.back().outer);
    running.pop_back();
  } else {
    record(task_enter, prior);
  }
  record(task_exit, prior, static_cast<TaskStatus>(status));
}

void on_dependences(ompt_data_t* task, const ompt_dependence_t* dependences, int count) noexcept {
  for (const ompt_dependence_t& dependence : std::span(dependences, static_cast<std::size_t>(count))) {
    record(task_depends, id_of(task), static_cast<DependenceKind>(dependence.dependence_type),
           Hex64{dependence.variable.value});
  }
}

void on_task_dependence(ompt_data_t* source, ompt_data_t* sink) noexcept {
  record(task_edge, id_of(source), id_of(sink));
}

void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t* /*parallel*/,
                    ompt_data_t* /*task*/, const void* call_site) noexcept {
  if (kind == ompt_sync_region_taskgroup) record_end(endpoint, taskgroup_enter, taskgroup_exit, site_at(call_site));
}

}  // namespace

void on_task_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, const void* call_site) noexcept {
  const bool is_group = kind == ompt_sync_region_taskgroup;
  record_end(endpoint, is_group ? taskgroup_wait_enter : taskwait_enter, is_group ? taskgroup_wait_exit : taskwait_exit,
             site_at(call_site));
}

void register_tasks(Registry& registry) {
  registry.add<ompt_callback_task_create_t>(ompt_callback_task_create, "task_create", on_task_create);
  registry.add<ompt_callback_task_schedule_t>(ompt_callback_task_schedule, "task_schedule", on_task_schedule);
  registry.add<ompt_callback_dependences_t>(ompt_callback_dependences, "dependences", on_dependences);
  registry.add<ompt_callback_task_dependence_t>(ompt_callback_task_dependence, "task_dependence", on_task_dependence);
  registry.add<ompt_callback_sync_region_t>(ompt_callback_sync_region, "sync_region", on_sync_region);
}

}  // namespace hpctrace::omp
