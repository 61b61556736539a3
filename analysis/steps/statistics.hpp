// What the steps' lengths say, and which steps to look into for the reasons.
#pragma once

#include "analysis/steps/bounds.hpp"
#include "analysis/steps/steps.hpp"

namespace hpctrace::analysis::steps {

using Indices = std::vector<std::uint64_t>;

// Why do these steps take longer than those?
struct Question {
  Indices slower;
  Indices usual;
  std::optional<MainLoop::Reason>* answer = nullptr;
};

// A variant, as the thread that makes its call sees it.
struct OccasionalCall {
  std::string name;
  SiteId site = unknown_site;
  std::uint64_t count = 0;  // Of steps.
  std::uint64_t period = 0;
  Indices some{};  // The first, and others spread over the loop.

  static auto members(auto& self) { return std::tie(self.name, self.site, self.count, self.period, self.some); }
};

// One call for each set of steps that have calls of their own.
std::vector<OccasionalCall> occasional_calls(const ThreadLog& log, const Intervals& steps);

// Fills in all but the marker, set-up and the reasons. The questions point into `loop`.
std::vector<Question> measure(const Intervals& steps, const std::vector<OccasionalCall>& occasional, MainLoop& loop);

}  // namespace hpctrace::analysis::steps
