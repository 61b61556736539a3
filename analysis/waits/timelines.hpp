// Gives each thread a timeline, passes its events on to what writes there, and follows when the trace does not show it.
#pragma once

#include "analysis/model/pass.hpp"
#include "analysis/waits/openmp_segments.hpp"
#include "analysis/waits/poll_run.hpp"
#include "analysis/waits/run_limits.hpp"
#include "trace/matching/operation.hpp"

namespace hpctrace::analysis::waits {

class Timelines final : public Analysis {
 public:
  explicit Timelines(Pass& pass) : run(pass.tuning.timeline_bytes), pass_(pass) {}

  [[nodiscard]] bool takes(const trace::Type& type) const override { return Form(type).kind != Kind::ignored; }
  void add(const Event& event) override;
  // Ends every timeline, and sets the run's limits.
  void finish() override;

  // Each rank's MPI_Finalize, where it has returned.
  [[nodiscard]] const std::map<int, Call>& finalizations() const { return finalizations_; }

  Run run;

 private:
  enum class Kind : std::uint8_t {
    ignored,
    core,
    thread_begin,
    mpi_call,
    mpi_init,
    mpi_finalize,
    polling,
    failed_polls,
    openmp,
    user_region,
    library_call
  };
  struct Form {
    explicit Form(const trace::Type& type);
    Kind kind = Kind::ignored;
    openmp::Construct construct;
  };
  struct Rank;
  struct Thread {
    TimelineWriter writer;
    Rank& rank;
    OpenMpSegments::Thread openmp{};
    PollRun polls{};
    bool is_blind = false;  // Until its next slice begins or ends.
    Time stopped = trace::never;
  };
  struct Rank {
    OpenMpSegments openmp;
    std::deque<Thread> threads{};
    Time end = trace::never;
    Call finalization{};
    std::set<PhaseId> phases{};
    bool is_paused = false;
    bool is_left_out = false;
    bool hides_regions = false;
  };

  Thread& start_thread(const Event& event);
  void add_core(Thread& thread, const Event& event);
  void add_mpi_limit(Rank& rank, const Event& event, Kind kind);
  void lose_sight(Thread& thread, Time time);
  void end_thread(Thread& thread, Time end_of_rank);

  Pass& pass_;
  ActivityNames names_{run.activities};
  trace::PerType<Form> forms_;
  NumberMap<Thread*> threads_;
  std::map<int, Rank> ranks_;
  std::map<int, Call> finalizations_;
  RunLimits limits_;
  bool is_partial_ = false;
};

}  // namespace hpctrace::analysis::waits
