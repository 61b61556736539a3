// Finds the run time that fixing each problem would save.
#pragma once

#include "analysis/findings/problems.hpp"
#include "analysis/replay/replay.hpp"

namespace hpctrace::analysis::findings {

class Gains {
 public:
  // Gives each problem its estimate, and keeps those that are worth a replay.
  Gains(const Facts& facts, std::vector<Problem>& problems);

  [[nodiscard]] const std::vector<replay::Fix>& fixes() const { return fixes_; }
  // Gives the problems their gains.
  void take(const replay::Outcome& outcome);

 private:
  struct Trial {
    std::size_t problem;
    std::optional<Time> Problem::* gain;
    Time first_order;  // For where the replay cannot tell.
  };

  void plan(std::size_t index);
  [[nodiscard]] Time on_critical_path(const Problem& problem) const;

  const Facts& facts_;
  std::vector<Problem>& problems_;
  std::vector<replay::Fix> fixes_;
  std::vector<Trial> trials_;  // By fix.
};

}  // namespace hpctrace::analysis::findings
