// Finds the functions that ran longer on a late thread than on those that waited for it.
//
// One wait is mostly too short to hold a sample. So each counts the late thread's samples since the two were last in
// step, less the waiting thread's, scaled from its excess to its cost. Over many waits, chance cancels out.
#pragma once

#include "analysis/waits/delay_costs.hpp"
#include "analysis/waits/excess_naming.hpp"
#include "analysis/waits/sampled_time.hpp"

namespace hpctrace::analysis::waits {

// All workers make each call together.
class FunctionExcess {
 public:
  struct Question {
    ThreadId thread = no_thread;         // The late one, or any.
    std::vector<ActivityId> activities;  // Outside any phase, and sorted.
    std::optional<PhaseId> phase{};
    bool counts_waiting = true;
    bool counts_idling = true;
    Time cost{};

    static auto members(auto& self) {
      return std::tie(self.thread, self.activities, self.phase, self.counts_waiting, self.counts_idling, self.cost);
    }
  };

  FunctionExcess(const Run& run, const SampledTime& samples, const WorkShare& work)
      : run_(run), samples_(samples), work_(work) {}

  // Those of one window.
  void add(std::span<const Charge> charges);
  // The root asks, and gets an answer for each.
  [[nodiscard]] std::vector<Breakdown> answer(const std::vector<Question>& asked) const;

 private:
  struct Sides {
    Weight late;
    Weight waiting;
  };
  // Waits that are compared as one: those for one thread, in one call.
  struct Group {
    ThreadId late;
    ActivityId wait = Activities::unrecorded;
    std::uint32_t is_idling = 0;

    auto operator<=>(const Group&) const = default;
  };
  using Rows = std::map<ActivityId, std::map<Origin, Sides>>;
  using Table = std::map<Group, Rows>;

  void add_side(const Charge& charge, Span span, Weight Sides::* side, Table& table) const;
  [[nodiscard]] bool asks_about(const Question& question, ActivityId activity) const;
  [[nodiscard]] ComparedOrigins compare(const Question& question) const;

  const Run& run_;
  const SampledTime& samples_;
  const WorkShare& work_;
  Table table_;  // For the late threads of this worker.
};

}  // namespace hpctrace::analysis::waits
