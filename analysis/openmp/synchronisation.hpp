// Follows one rank's teams, tasks and locks, to tell which thread let another go on, and when.
#pragma once

#include <unordered_map>

#include "analysis/model/diagnosis.hpp"

namespace hpctrace::analysis::openmp {

// What an event is part of. The last is for instants that concern tasks or locks.
enum class Construct : std::uint8_t {
  other,
  region,
  member,
  task,
  taskgroup,
  barrier,
  taskwait,
  taskgroup_wait,
  lock_wait,
  mark
};

Construct construct_of(const trace::Type& type);
inline bool synchronises(Construct kind) { return kind >= Construct::barrier && kind <= Construct::lock_wait; }

// A thread's part in a parallel or teams region.
struct Member {
  std::uint64_t team = 0;
  std::uint32_t place = 0;
  std::uint32_t size = 0;
};
// From the event that enters a Construct::member.
Member member_of(const Event& event);

class Synchronisation {
 public:
  struct Outcome {
    // What ended the time before this event, if the thread spent it waiting.
    WaitKind kind{};
    Moment release;
    // Teams and tasks work in the phase of the thread that made them.
    PhaseId phase = no_phase;
  };
  // What a thread is inside.
  struct Scope {
    Construct kind{};
    std::uint32_t depth = 0;
    std::uint64_t team = 0;
    std::uint64_t barriers = 0;  // Those that this member has entered.
    std::uint64_t children = 0;  // The family of the tasks made here.
    std::uint64_t group = 0;     // That of the innermost taskgroup.
    std::uint64_t awaited = 0;   // A family, or a lock.
  };
  using Scopes = std::vector<Scope>;

  Outcome add(const Event& event, Construct kind, ThreadId thread, PhaseId phase, Scopes& scopes);

 private:
  struct Barrier {
    std::uint64_t number = 0;
    std::uint64_t arrived = 0;
    Moment last_busy;
  };
  struct Team {
    std::uint64_t id = 0;
    Moment fork;
    PhaseId phase = no_phase;
    std::uint64_t size = 0;
    // A quick member may reach the next barrier before a slow one has left this one.
    std::array<Barrier, 2> barriers{};
  };
  struct Task {
    Moment ready;
    PhaseId phase = no_phase;
    std::uint64_t siblings = 0;
    std::uint64_t group = 0;
    std::uint64_t children = 0;
    std::vector<std::uint64_t> successors{};
    bool is_detached = false;
  };
  struct Lock {
    ThreadId holder;
    Time released = Time::min();  // `never` while it is held.
  };

  void enter(const Event& event, Construct kind, Moment now, Scopes& scopes, Outcome& outcome);
  void leave(const Event& event, Construct kind, Moment now, Scopes& scopes, Outcome& outcome);
  void end_scope(const Event& event, Moment now, const Scopes& scopes, Outcome& outcome);
  void note(const Event& event, Moment now, PhaseId phase, const Scope& scope);
  void arrive(Scopes& scopes, Scope& scope, Moment now);
  void stop_task(std::uint64_t id, omp::TaskStatus status, Moment now);
  Team* team(std::uint64_t id);
  Barrier* barrier(const Scope& scope);

  std::vector<Team> teams_;
  std::unordered_map<std::uint64_t, Task> tasks_;
  std::unordered_map<std::uint64_t, Moment> last_done_;  // For each family that is being waited for.
  std::unordered_map<std::uint64_t, Lock> locks_;
  std::uint64_t families_ = 0;
};

}  // namespace hpctrace::analysis::openmp
