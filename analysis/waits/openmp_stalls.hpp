// Follows one rank's teams, tasks and locks, to tell which thread let another go on, and when.
#pragma once

#include <unordered_map>

#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

// What one type of OpenMP event means here, and where its fields are.
struct OpenMpForm {
  enum class Kind : std::uint8_t {
    other,
    region,
    member,
    barrier,
    task,
    taskwait,
    taskgroup,
    taskgroup_wait,
    lock_wait,
    task_create,
    task_edge,
    task_fulfill,
    lock_acquired,
    lock_released,
    lock_destroy,
  };

  explicit OpenMpForm(const trace::Type& type);

  [[nodiscard]] bool synchronises() const {
    return kind == Kind::barrier || kind == Kind::taskwait || kind == Kind::taskgroup_wait || kind == Kind::lock_wait;
  }

  Kind kind = Kind::other;
  const Field* subject = nullptr;  // The region, task or lock.
  const Field* detail = nullptr;   // The team's size, the task's status or the edge's sink.
};

class OpenMpStalls {
 public:
  struct Outcome {
    // What ended the time before this event, if the thread spent it stalled.
    WaitKind kind{};
    Moment release;
    // Teams and tasks work in the phase of the thread that made them.
    PhaseId phase = no_phase;
  };
  // What a thread is inside.
  struct Scope {
    OpenMpForm::Kind kind{};
    std::uint32_t depth = 0;
    std::uint64_t team = 0;
    std::uint64_t barriers = 0;  // Those that this member has entered.
    std::uint64_t children = 0;  // The family of the tasks made here.
    std::uint64_t group = 0;     // That of the innermost taskgroup.
    std::uint64_t awaited = 0;   // A family, or a lock.
  };
  using Scopes = std::vector<Scope>;

  Outcome add(const Event& event, const OpenMpForm& form, ThreadId thread, PhaseId phase, Scopes& scopes);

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

  void enter(const Event& event, const OpenMpForm& form, Moment now, Scopes& scopes, Outcome& outcome);
  void leave(const Event& event, const OpenMpForm& form, Moment now, Scopes& scopes, Outcome& outcome);
  void end_scope(const Event& event, const OpenMpForm& form, Moment now, const Scopes& scopes, Outcome& outcome);
  void note(const Event& event, const OpenMpForm& form, Moment now, PhaseId phase, const Scope& scope);
  void arrive(Scopes& scopes, Scope& scope, Moment now);
  void stop_task(std::uint64_t id, std::string_view status, Moment now);
  Team* team(std::uint64_t id);
  Barrier* barrier(const Scope& scope);

  std::vector<Team> teams_;
  std::unordered_map<std::uint64_t, Task> tasks_;
  std::unordered_map<std::uint64_t, Moment> last_done_;  // For each family that is being waited for.
  std::unordered_map<std::uint64_t, Lock> locks_;
  std::uint64_t families_ = 0;
};

}  // namespace hpctrace::analysis::waits
