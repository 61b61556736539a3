#include "analysis/waits/openmp_stalls.hpp"

namespace hpctrace::analysis::waits {

namespace {

using Kind = OpenMpForm::Kind;

void release(OpenMpStalls::Outcome& outcome, WaitKind kind, const Moment& by) {
  outcome.kind = kind;
  outcome.release.thread = by.thread;
  outcome.release.time = by.time;
}

}  // namespace

OpenMpForm::OpenMpForm(const trace::Type& type) {
  struct Row {
    std::string_view stem;
    Kind kind;
    std::string_view subject{};
    std::string_view detail{};
  };
  static constexpr auto slices = std::to_array<Row>({{"parallel", Kind::region, "parallel"},
                                                     {"teams", Kind::region, "parallel"},
                                                     {"implicit_task", Kind::member, "parallel", "team_size"},
                                                     {"team", Kind::member, "parallel", "teams"},
                                                     {"barrier", Kind::barrier},
                                                     {"task", Kind::task, "task", "status"},
                                                     {"taskwait", Kind::taskwait},
                                                     {"taskgroup", Kind::taskgroup},
                                                     {"taskgroup_wait", Kind::taskgroup_wait},
                                                     {"lock_wait", Kind::lock_wait, "lock"}});
  static constexpr auto instants = std::to_array<Row>({{"task_create", Kind::task_create, "task"},
                                                       {"task_edge", Kind::task_edge, "source", "sink"},
                                                       {"task_fulfill", Kind::task_fulfill, "task"},
                                                       {"lock_acquired", Kind::lock_acquired, "lock"},
                                                       {"lock_released", Kind::lock_released, "lock"},
                                                       {"lock_destroy", Kind::lock_destroy, "lock"}});
  if (!type.is_openmp()) return;
  for (const Row& row : type.shape == Shape::instant ? std::span<const Row>(instants) : std::span<const Row>(slices)) {
    if (row.stem != type.stem) continue;
    kind = row.kind;
    subject = type.find(row.subject);
    detail = type.find(row.detail);
  }
}

OpenMpStalls::Outcome OpenMpStalls::add(const Event& event, const OpenMpForm& form, ThreadId thread, PhaseId phase,
                                        Scopes& scopes) {
  if (scopes.empty()) scopes.push_back({.children = ++families_});
  Outcome outcome{.release = {}, .phase = phase};
  const Moment now{event.time, thread};
  switch (event.type->shape) {
    case Shape::enter: enter(event, form, now, scopes, outcome); break;
    case Shape::exit: leave(event, form, now, scopes, outcome); break;
    case Shape::instant: note(event, form, now, phase, scopes.back());
  }
  return outcome;
}

void OpenMpStalls::enter(const Event& event, const OpenMpForm& form, Moment now, Scopes& scopes, Outcome& outcome) {
  while (scopes.size() > 1 && scopes.back().depth >= event.depth) scopes.pop_back();
  const Kind outer = scopes.back().kind;
  const std::uint64_t subject = event.bits(form.subject);
  if (form.kind == Kind::region) {
    Team& forked = teams_.emplace_back();
    forked.id = subject;
    forked.fork = now;
    forked.phase = outcome.phase;
    return;
  }
  scopes.push_back(scopes.back());
  Scope& scope = scopes.back();
  scope.kind = form.kind;
  scope.depth = event.depth;
  switch (form.kind) {
    case Kind::member:
      scope.team = subject;
      scope.barriers = scope.group = 0;
      scope.children = ++families_;
      if (Team* joined = team(subject)) {
        joined->size = event.bits(form.detail);
        outcome.phase = joined->phase;
        release(outcome, until_fork, joined->fork);
      }
      break;
    case Kind::barrier: arrive(scopes, scope, now); break;
    case Kind::task:
      if (const auto found = tasks_.find(subject); found != tasks_.end()) {
        const Task& task = found->second;
        scope.children = task.children;
        scope.group = task.group;
        outcome.phase = task.phase;
        if (outer == Kind::barrier) release(outcome, WaitKind::omp_barrier, task.ready);
        if (outer == Kind::taskwait || outer == Kind::taskgroup_wait)
          release(outcome, WaitKind::omp_taskwait, task.ready);
      } else {
        scope.children = ++families_;
      }
      break;
    case Kind::taskgroup: scope.group = ++families_; break;
    case Kind::taskwait:
    case Kind::taskgroup_wait:
      scope.awaited = form.kind == Kind::taskwait ? scope.children : scope.group;
      if (scope.awaited != 0) last_done_[scope.awaited] = {};
      break;
    default: scope.awaited = subject;
  }
}

void OpenMpStalls::arrive(Scopes& scopes, Scope& scope, Moment now) {
  const auto member = std::ranges::find(scopes.rbegin(), scopes.rend(), Kind::member, &Scope::kind);
  Team* own = member == scopes.rend() ? nullptr : team(member->team);
  if (own == nullptr) return;
  scope.barriers = ++member->barriers;
  Barrier& reached = own->barriers.at(scope.barriers % 2);
  if (reached.number != scope.barriers) reached = {.number = scope.barriers, .last_busy = {}};
  ++reached.arrived;
  reached.last_busy = now;
}

void OpenMpStalls::leave(const Event& event, const OpenMpForm& form, Moment now, Scopes& scopes, Outcome& outcome) {
  while (scopes.size() > 1 && scopes.back().depth > event.depth) scopes.pop_back();
  if (form.kind == Kind::region) {
    std::erase_if(teams_, [id = event.bits(form.subject)](const Team& open) { return open.id == id; });
    return;
  }
  if (scopes.size() == 1 || scopes.back().depth != event.depth) return;
  if (scopes.back().kind == form.kind) end_scope(event, form, now, scopes, outcome);
  scopes.pop_back();
}

void OpenMpStalls::end_scope(const Event& event, const OpenMpForm& form, Moment now, const Scopes& scopes,
                             Outcome& outcome) {
  const Scope& scope = scopes.back();
  if (form.kind == Kind::barrier) {
    // Unless every member was seen to arrive, the last one is not known.
    const Barrier* left = barrier(scope);
    if (left != nullptr && left->arrived == team(scope.team)->size)
      release(outcome, WaitKind::omp_barrier, left->last_busy);
  } else if (form.kind == Kind::task) {
    stop_task(event.bits(form.subject), event.label_of(form.detail), now);
    const Scope& outer = scopes[scopes.size() - 2];
    if (Barrier* around = outer.kind == Kind::barrier ? barrier(outer) : nullptr) around->last_busy = now;
  } else if (form.kind == Kind::taskwait || form.kind == Kind::taskgroup_wait) {
    if (const auto family = last_done_.extract(scope.awaited))
      release(outcome, WaitKind::omp_taskwait, family.mapped());
  } else if (const auto lock = form.kind == Kind::lock_wait ? locks_.find(scope.awaited) : locks_.end();
             lock != locks_.end()) {
    // A release is reported after the fact, and so may still be to come.
    release(outcome, WaitKind::omp_lock, {std::min(lock->second.released, now.time), lock->second.holder});
  }
}

void OpenMpStalls::note(const Event& event, const OpenMpForm& form, Moment now, PhaseId phase, const Scope& scope) {
  const std::uint64_t subject = event.bits(form.subject);
  if (form.kind == Kind::task_create) {
    tasks_[subject] = {
        .ready = now, .phase = phase, .siblings = scope.children, .group = scope.group, .children = ++families_};
  } else if (form.kind == Kind::lock_acquired) {
    locks_[subject] = {now.thread, trace::never};
  } else if (form.kind == Kind::lock_released) {
    const auto lock = locks_.find(subject);
    if (lock != locks_.end() && lock->second.holder == now.thread) lock->second.released = now.time;
  } else if (form.kind == Kind::lock_destroy) {
    locks_.erase(subject);
  } else if (const auto task = tasks_.find(subject); task != tasks_.end()) {
    if (form.kind == Kind::task_edge) task->second.successors.push_back(event.bits(form.detail));
    if (form.kind != Kind::task_fulfill || !task->second.is_detached) return;
    stop_task(subject, "complete", now);
  }
}

void OpenMpStalls::stop_task(std::uint64_t id, std::string_view status, Moment now) {
  const auto found = tasks_.find(id);
  if (found == tasks_.end()) return;
  Task& task = found->second;
  task.ready = now;
  task.is_detached = status == "detached";
  if (task.is_detached || status == "suspended" || status == "yielded") return;
  for (const std::uint64_t family : {task.siblings, task.group}) {
    if (const auto awaited = last_done_.find(family); awaited != last_done_.end()) awaited->second = now;
  }
  for (const std::uint64_t successor : task.successors) {
    if (const auto next = tasks_.find(successor); next != tasks_.end()) next->second.ready = now;
  }
  tasks_.erase(found);
}

OpenMpStalls::Team* OpenMpStalls::team(std::uint64_t id) {
  const auto found = std::ranges::find(teams_.rbegin(), teams_.rend(), id, &Team::id);
  return found == teams_.rend() ? nullptr : &*found;
}

OpenMpStalls::Barrier* OpenMpStalls::barrier(const Scope& scope) {
  Team* own = team(scope.team);
  Barrier* found = own != nullptr ? &own->barriers.at(scope.barriers % 2) : nullptr;
  return found != nullptr && found->number == scope.barriers ? found : nullptr;
}

}  // namespace hpctrace::analysis::waits
