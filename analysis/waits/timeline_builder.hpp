// Turns events into timelines, with the stalls of OpenMP. Those of MPI are added as messages are matched.
#pragma once

#include "analysis/waits/openmp_stalls.hpp"
#include "trace/matching/operation.hpp"

namespace hpctrace::analysis::waits {

class TimelineBuilder final : public trace::EventSink {
 public:
  explicit TimelineBuilder(Run& run);

  void add(const Event& event) override;
  // With the other workers: ends every timeline, and sets the run's limits.
  void finish(const trace::Integrity& integrity, trace::Workers& workers);

  // Each rank's MPI_Finalize, where it has returned.
  [[nodiscard]] const std::map<int, Call>& finalizations() const { return finalizations_; }
  // Whether a filter, a pause or a gap hides anything.
  [[nodiscard]] bool is_partial() const { return limits_.is_partial; }

 private:
  struct Form {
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
    explicit Form(const trace::Type& type);
    Kind kind = Kind::ignored;
    OpenMpForm openmp;
    const Field* variant;  // Tells one OpenMP construct from another.
    const Field* team_place;
  };
  // The two activities that a call or construct gives its name to.
  struct Names {
    ActivityId before = Activities::unrecorded;
    ActivityId inside = Activities::unrecorded;
  };
  struct Frame {
    std::uint32_t depth = 0;
    ActivityId activity = Activities::unrecorded;  // None for work outside any construct.
    PhaseId phase = no_phase;
    bool is_work = true;
  };
  struct Polls {
    Names names;
    Time since{};
    Time busy{};
    std::uint64_t count = 0;
  };
  struct Rank;
  struct Thread {
    Timeline* timeline = nullptr;
    Rank* rank = nullptr;
    std::vector<Frame> frames{Frame{}};
    OpenMpStalls::Scopes scopes;
    std::vector<std::pair<std::uint64_t, ActivityId>> locks;
    Polls polls;
    // The last segments are work that takes the name of what comes next.
    std::size_t unnamed = 0;
    bool is_blind = false;  // Until its next slice begins or ends.
    Time stopped = trace::never;
  };
  struct Rank {
    std::vector<Thread*> threads;
    OpenMpStalls openmp;
    Time visible_since{};
    Time end = trace::never;
    Call finalization;
    std::set<PhaseId> phases;
    bool is_paused = false;
    bool is_left_out = false;
    bool hides_regions = false;
    bool hides_tasks = false;
  };

  struct Limits {
    Time first = trace::never;
    Time first_initialized = trace::never;
    Time first_work = trace::never;
    Time last_work_end{};
    Time last_finalization{};
    bool is_partial = false;

    void include(const Limits& other);
  };

  Thread& thread_of(const Event& event);
  void start_thread(Thread& thread, const Event& event);
  void make_worker(Thread& thread);
  void add_core(Thread& thread, const Event& event);
  void add_polling(Thread& thread, const Event& event);
  void add_failed_polls(Thread& thread, const Event& event);
  void add_openmp(Thread& thread, const Event& event, const Form& form);
  void add_lock(Thread& thread, const Event& event, const Form& form);
  void add_user_region(Thread& thread, const Event& event);
  void note_limits(Thread& thread, const Event& event, const Form& form);
  void enter(Thread& thread, const Event& event, const Form& form);
  void leave(Thread& thread, const Event& event);
  void lose_sight(Thread& thread, Time time);

  // These end the current segment. `work` names it, if it is work.
  void cut(Thread& thread, Time time, ActivityId work);
  void cut_before(Thread& thread, Time time, ActivityId next);
  void append(Thread& thread, Time time, ActivityId activity);

  Names names_of(const Event& event, const Form& form);
  Names make_names(const Event& event, const Form& form);
  Names call_names(const std::string& name, SiteId site);

  Run& run_;
  trace::PerType<Form> forms_;
  NumberMap<Names> names_;
  ByThread<Thread> threads_;
  std::map<int, Rank> ranks_;
  std::map<int, Call> finalizations_;
  ActivityId idle_;
  ActivityId last_work_;
  Limits limits_;
};

}  // namespace hpctrace::analysis::waits
