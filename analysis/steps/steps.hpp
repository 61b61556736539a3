// The program's main loop, step by step, as plain data. docs/steps.md defines each figure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/model/diagnosis.hpp"
#include "analysis/model/overview.hpp"

namespace hpctrace::analysis {

struct MainLoop {
  // What took longer than in a typical step, on the thread that lost most time apart from waiting.
  struct Reason {
    ThreadId thread;
    Activity activity;
    Time excess{};          // Of that activity, in one step.
    Breakdown breakdown{};  // Of the thread's excess.
  };

  struct Step {
    std::uint64_t index = 0;  // From 0.
    Time begin{};
    Time end{};
    bool is_slow = false;
    std::optional<Reason> reason{};

    [[nodiscard]] Time length() const { return end - begin; }
  };

  // Neighbouring steps, for a plot. In a loop of up to `most_points` steps, each has its own.
  struct Point {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
    Time total{};
    Time shortest{};
    std::uint64_t longest = 0;  // The index of the longest, with its times.
    Time longest_begin{};
    Time longest_end{};
  };
  static constexpr std::size_t most_points = 1024;

  // The steps that make a call which most others do not, and take longer.
  struct Variant {
    std::string call;
    SiteId site = trace::unknown_site;
    std::uint64_t count = 0;
    std::uint64_t first = 0;
    std::uint64_t period = 0;  // 0 if they come unevenly.
    Time median{};
    std::optional<Reason> reason{};
  };

  // The medians of the first and the last fifth of the steps.
  struct Drift {
    Time early{};
    Time late{};
    bool is_clear = false;  // It is over a tenth, and more than the steps' scatter explains.
    std::optional<Reason> reason{};
  };

  // The region that names a step, or the call by which steps were counted.
  std::string marker;
  SiteId site = trace::unknown_site;
  bool is_region = false;

  std::uint64_t count = 0;
  Time begin{};
  Time end{};
  Time setup{};     // From the start of the analysed time to the first step.
  Time teardown{};  // From the last step to its end.
  Time median{};
  std::uint64_t slow_count = 0;
  Time slow_excess{};         // What the slow steps take beyond typical ones.
  std::vector<Step> longest;  // At least one, and at most ten. Longest first.
  std::vector<Variant> variants;
  std::optional<Drift> drift;  // Empty with too few steps.
  std::vector<Point> points;
};

struct Steps {
  std::optional<MainLoop> main_loop;  // Of the whole run, whatever is selected.
  bool has_looked_for_loop = false;
};

void analyse(Pass& pass, Steps& result);

}  // namespace hpctrace::analysis
