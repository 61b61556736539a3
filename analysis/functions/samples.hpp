// Reads samples, and tells the program's own from those inside MPI or the OpenMP runtime.
#pragma once

#include <functional>

#include "analysis/functions/stacks.hpp"
#include "analysis/profile/profiling.hpp"

namespace hpctrace::analysis {

// From sampling::sample or sampling::blocked. It stands for the time before `time`.
struct Sample {
  ThreadId thread;
  Time time{};
  Time cpu{};
  Time run_queue{};
  Time blocked{};
  // If it is the program's: up to where the time counts as a function's own. That is the innermost frame for CPU time,
  // and the program's innermost for blocked time.
  PathId path = no_path;
  Origin origin;  // `origin.line` is the line to blame. It may be unknown, in a thread of a system library.
  bool is_programs = false;

  [[nodiscard]] Time weight() const { return cpu + blocked; }
};

inline bool is_sample(const trace::Type& type) { return type.is(sampling::sample, sampling::blocked); }

// `profile` has had all events before this one.
Sample read_sample(const Event& event, const Profile& profile, Stacks& stacks);

// Gives every sample of this worker's ranks to those who listen, whatever the selection.
class Samples final : public Analysis {
 public:
  explicit Samples(Pass& pass) : stacks(pass.work.trace.catalog()), profile_(pass.need<Profiling>().profile()) {}

  void listen(std::function<void(const Sample&)> listener) { listeners_.push_back(std::move(listener)); }

  [[nodiscard]] bool takes(const trace::Type& type) const override { return is_sample(type); }
  void add(const Event& event) override {
    const Sample sample = read_sample(event, profile_, stacks);
    for (const auto& listener : listeners_) listener(sample);
  }

  Stacks stacks;

 private:
  const Profile& profile_;
  std::vector<std::function<void(const Sample&)>> listeners_;
};

// The part of it that lies in the selection's window. A sample of CPU time lies at its end.
Sample clipped(Sample sample, const Selection& selection);

}  // namespace hpctrace::analysis
