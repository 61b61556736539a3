// Gives each thread a timeline, and passes its events on to what writes there.
#pragma once

#include "analysis/model/pass.hpp"
#include "analysis/waits/device_streams.hpp"
#include "analysis/waits/process.hpp"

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
  // The thread that has initialised MPI. Null until it has.
  [[nodiscard]] const Timeline* main_thread(int rank) const {
    const auto found = main_threads_.find(rank);
    return found != main_threads_.end() ? found->second : nullptr;
  }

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
    hidden_call,
    openmp,
    user_region,
    library_call,
    labelled,
    device_operation
  };
  struct Form {
    explicit Form(const trace::Type& type);
    Kind kind = Kind::ignored;
    openmp::Construct construct;
  };
  using Thread = Process::Thread;
  using Processes = std::map<std::uint32_t, Process>;  // By the number of the first thread.

  Thread& start_thread(const Event& event);
  void add_mpi_limit(Thread& thread, const Event& event, Kind kind);
  void add_library_call(Thread& thread, const Event& event);
  void add_labelled(Thread& thread, const Event& event);
  DeviceStreams& devices_of(int rank) { return devices_.try_emplace(rank, run, names_).first->second; }
  void finish_rank(Processes& processes, RunLimits& limits);

  Pass& pass_;
  ActivityNames names_{run.activities, pass_.work.trace.catalog()};
  trace::PerType<Form> forms_;
  NumberMap<Thread*> threads_;
  std::map<int, Processes> ranks_;
  std::map<int, DeviceStreams> devices_;
  std::map<int, const Timeline*> main_threads_;
  std::map<int, Call> finalizations_;
};

}  // namespace hpctrace::analysis::waits
