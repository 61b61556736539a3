#include "analysis/openmp/synchronisation.hpp"

namespace hpctrace::analysis::openmp {

namespace {

void release(Synchronisation::Outcome& outcome, WaitKind kind, const Moment& by) {
  outcome.kind = kind;
  outcome.release.thread = by.thread;
  outcome.release.time = by.time;
}

}  // namespace

Construct construct_of(const trace::Type& type) {
  using enum Construct;
  if (type.is(omp::task_create, omp::task_edge, omp::task_fulfill, omp::lock_acquired, omp::lock_released,
              omp::lock_destroy))
    return mark;
  for (const auto& [enter, kind] : {std::pair<Declaration, Construct>(omp::parallel_enter, region),
                                    {omp::teams_enter, region},
                                    {omp::implicit_task_enter, member},
                                    {omp::team_enter, member},
                                    {omp::barrier_enter, barrier},
                                    {omp::task_enter, task},
                                    {omp::taskwait_enter, taskwait},
                                    {omp::taskgroup_enter, taskgroup},
                                    {omp::taskgroup_wait_enter, taskgroup_wait},
                                    {omp::lock_wait_enter, lock_wait}}) {
    if (type.is_slice(enter)) return kind;
  }
  return other;
}

Member member_of(const Event& event) {
  if (const auto task = event.get_if<omp::implicit_task_enter>())
    return {task->parallel, task->omp_thread, task->team_size};
  const auto league = event.as<omp::team_enter>();
  return {league.parallel, league.team, league.teams};
}

Synchronisation::Outcome Synchronisation::add(const Event& event, Construct kind, ThreadId thread, PhaseId phase,
                                              Scopes& scopes) {
  if (scopes.empty()) scopes.push_back({.children = ++families_});
  Outcome outcome{.release = {}, .phase = phase};
  const Moment now{event.time, thread};
  switch (event.type->shape) {
    case Shape::enter: enter(event, kind, now, scopes, outcome); break;
    case Shape::exit: leave(event, kind, now, scopes, outcome); break;
    case Shape::instant: note(event, now, phase, scopes.back());
  }
  return outcome;
}

void Synchronisation::enter(const Event& event, Construct kind, Moment now, Scopes& scopes, Outcome& outcome) {
  while (scopes.size() > 1 && scopes.back().depth >= event.depth) scopes.pop_back();
  const Construct outer = scopes.back().kind;
  if (kind == Construct::region) {
    Team& forked = teams_.emplace_back();
    forked.id = event.is(omp::parallel_enter) ? event.as<omp::parallel_enter>().parallel
                                              : event.as<omp::teams_enter>().parallel;
    forked.fork = now;
    forked.phase = outcome.phase;
    return;
  }
  scopes.push_back(scopes.back());
  Scope& scope = scopes.back();
  scope.kind = kind;
  scope.depth = event.depth;
  switch (kind) {
    case Construct::member:
      scope.team = member_of(event).team;
      scope.barriers = scope.group = 0;
      scope.children = ++families_;
      if (Team* joined = team(scope.team)) {
        joined->size = member_of(event).size;
        outcome.phase = joined->phase;
        release(outcome, until_fork, joined->fork);
      }
      break;
    case Construct::barrier: arrive(scopes, scope, now); break;
    case Construct::task:
      if (const auto found = tasks_.find(event.as<omp::task_enter>().task); found != tasks_.end()) {
        const Task& task = found->second;
        scope.children = task.children;
        scope.group = task.group;
        outcome.phase = task.phase;
        if (outer == Construct::barrier) release(outcome, WaitKind::omp_barrier, task.ready);
        if (outer == Construct::taskwait || outer == Construct::taskgroup_wait)
          release(outcome, WaitKind::omp_taskwait, task.ready);
      } else {
        scope.children = ++families_;
      }
      break;
    case Construct::taskgroup: scope.group = ++families_; break;
    case Construct::taskwait:
    case Construct::taskgroup_wait:
      scope.awaited = kind == Construct::taskwait ? scope.children : scope.group;
      if (scope.awaited != 0) last_done_[scope.awaited] = {};
      break;
    case Construct::lock_wait: scope.awaited = event.as<omp::lock_wait_enter>().lock; break;
    default: break;
  }
}

void Synchronisation::arrive(Scopes& scopes, Scope& scope, Moment now) {
  const auto member = std::ranges::find(scopes.rbegin(), scopes.rend(), Construct::member, &Scope::kind);
  Team* own = member == scopes.rend() ? nullptr : team(member->team);
  if (own == nullptr) return;
  scope.barriers = ++member->barriers;
  Barrier& reached = own->barriers.at(scope.barriers % 2);
  if (reached.number != scope.barriers) reached = {.number = scope.barriers, .last_busy = {}};
  ++reached.arrived;
  reached.last_busy = now;
}

void Synchronisation::leave(const Event& event, Construct kind, Moment now, Scopes& scopes, Outcome& outcome) {
  while (scopes.size() > 1 && scopes.back().depth > event.depth) scopes.pop_back();
  if (kind == Construct::region) {
    const omp::Id id =
        event.is(omp::parallel_exit) ? event.as<omp::parallel_exit>().parallel : event.as<omp::teams_exit>().parallel;
    std::erase_if(teams_, [id](const Team& open) { return open.id == id; });
    return;
  }
  if (scopes.size() == 1 || scopes.back().depth != event.depth) return;
  if (scopes.back().kind == kind) end_scope(event, now, scopes, outcome);
  scopes.pop_back();
}

void Synchronisation::end_scope(const Event& event, Moment now, const Scopes& scopes, Outcome& outcome) {
  const Scope& scope = scopes.back();
  const Construct kind = scope.kind;
  if (kind == Construct::barrier) {
    // Unless every member was seen to arrive, the last one is not known.
    const Barrier* left = barrier(scope);
    if (left != nullptr && left->arrived == team(scope.team)->size)
      release(outcome, WaitKind::omp_barrier, left->last_busy);
  } else if (kind == Construct::task) {
    const auto [id, status] = event.as<omp::task_exit>();
    stop_task(id, status, now);
    const Scope& outer = scopes[scopes.size() - 2];
    if (Barrier* around = outer.kind == Construct::barrier ? barrier(outer) : nullptr) around->last_busy = now;
  } else if (kind == Construct::taskwait || kind == Construct::taskgroup_wait) {
    if (const auto family = last_done_.extract(scope.awaited))
      release(outcome, WaitKind::omp_taskwait, family.mapped());
  } else if (const auto lock = kind == Construct::lock_wait ? locks_.find(scope.awaited) : locks_.end();
             lock != locks_.end()) {
    // A release is reported after the fact, and so may still be to come.
    release(outcome, WaitKind::omp_lock, {std::min(lock->second.released, now.time), lock->second.holder});
  }
}

void Synchronisation::note(const Event& event, Moment now, PhaseId phase, const Scope& scope) {
  if (const auto made = event.get_if<omp::task_create>()) {
    tasks_[made->task] = {
        .ready = now, .phase = phase, .siblings = scope.children, .group = scope.group, .children = ++families_};
  } else if (const auto taken = event.get_if<omp::lock_acquired>()) {
    locks_[taken->lock] = {now.thread, trace::never};
  } else if (const auto released = event.get_if<omp::lock_released>()) {
    const auto lock = locks_.find(released->lock);
    if (lock != locks_.end() && lock->second.holder == now.thread) lock->second.released = now.time;
  } else if (const auto destroyed = event.get_if<omp::lock_destroy>()) {
    locks_.erase(destroyed->lock);
  } else if (const auto edge = event.get_if<omp::task_edge>()) {
    if (const auto task = tasks_.find(edge->source); task != tasks_.end())
      task->second.successors.push_back(edge->sink);
  } else if (const auto task = tasks_.find(event.as<omp::task_fulfill>().task);
             task != tasks_.end() && task->second.is_detached) {
    stop_task(task->first, omp::TaskStatus::complete, now);
  }
}

void Synchronisation::stop_task(std::uint64_t id, omp::TaskStatus status, Moment now) {
  using enum omp::TaskStatus;
  const auto found = tasks_.find(id);
  if (found == tasks_.end()) return;
  Task& task = found->second;
  task.ready = now;
  task.is_detached = status == detached;
  if (task.is_detached || status == suspended || status == yielded) return;
  for (const std::uint64_t family : {task.siblings, task.group}) {
    if (const auto awaited = last_done_.find(family); awaited != last_done_.end()) awaited->second = now;
  }
  for (const std::uint64_t successor : task.successors) {
    if (const auto next = tasks_.find(successor); next != tasks_.end()) next->second.ready = now;
  }
  tasks_.erase(found);
}

Synchronisation::Team* Synchronisation::team(std::uint64_t id) {
  const auto found = std::ranges::find(teams_.rbegin(), teams_.rend(), id, &Team::id);
  return found == teams_.rend() ? nullptr : &*found;
}

Synchronisation::Barrier* Synchronisation::barrier(const Scope& scope) {
  Team* own = team(scope.team);
  Barrier* found = own != nullptr ? &own->barriers.at(scope.barriers % 2) : nullptr;
  return found != nullptr && found->number == scope.barriers ? found : nullptr;
}

}  // namespace hpctrace::analysis::openmp
