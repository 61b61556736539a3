// One process while its events are read: when each thread lives, and when the trace does not show it.
// A rank has several if a script or the program itself runs other programs.
#pragma once

#include <deque>

#include "analysis/waits/openmp_segments.hpp"
#include "analysis/waits/poll_run.hpp"
#include "analysis/waits/run_limits.hpp"
#include "trace/matching/operation.hpp"

namespace hpctrace::analysis::waits {

class Process {
 public:
  struct Thread {
    TimelineWriter writer;
    Process& process;
    OpenMpSegments::Thread openmp{};
    PollRun polls{};
    Time between_polls{};
    RunLimits limits{};
    // Of wrapped calls before MPI's start and after its end.
    RunLimits wrapped_limits{};
    Time wrapped_outside{};
    Time stopped = trace::never;
    bool is_blind = false;  // Until its next slice begins or ends.
    bool is_overwritten = false;
    bool sleeps_through_pause = false;  // It was in no call when another thread paused, and has made none since.
    bool is_known_to_program = false;   // It has called MPI or OpenMP, or entered a user region.

    // False while nothing of the process is recorded.
    bool regain_sight(Time time);
  };

  Process(Run& run, ActivityNames& names) : openmp(run.activities, names), run_(run) {}

  Thread& start_thread(const Event& event);
  void add_core(Thread& thread, const Event& event);
  void add_hidden_call(const Event& event);
  void end_threads(Time end_of_trace);

  [[nodiscard]] Timeline& first() const { return threads.front().writer.timeline; }
  [[nodiscard]] bool has_ended() const { return end_ != trace::never; }
  [[nodiscard]] bool is_left_out() const { return is_left_out_; }

  std::deque<Thread> threads;
  OpenMpSegments openmp;
  Call initialization;
  Call finalization;
  std::set<PhaseId> phases;
  Unseen unseen;
  bool uses_mpi = false;
  bool is_partial = false;

 private:
  void set_origin(Thread& thread, const Event& event);
  void set_filter(const Event& event);
  void lose_sight(Thread& thread, Time time);
  void lose_sight_of_all(Time time);
  void pause(Thread& thread, Time time);
  void resume(Thread& thread, Time time);

  Run& run_;
  std::vector<Thread*> living_;  // With some that have stopped.
  Time visible_since_{};
  Time end_ = trace::never;
  bool is_paused_ = false;
  bool is_left_out_ = false;
  bool hides_regions_ = false;
  bool has_stopped_worker_ = false;
};

}  // namespace hpctrace::analysis::waits
