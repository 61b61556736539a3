// One problem that a user should know of, as plain data. docs/findings.md defines each kind and figure.
#pragma once

#include <array>
#include <optional>

#include "analysis/model/diagnosis.hpp"

namespace hpctrace::analysis {

struct Finding {
  enum class Kind : std::uint8_t {
    deadlock,
    died,
    stopped,
    imbalance,
    serial,
    lock,
    fine_grained,
    runtime,
    communication,
    io,
    startup,
    unseen,
    tracer,
    balanced,
    inconclusive,
    hot_function,
    shared_core,
    memory,
    slow_step,
    device,
  };
  struct Place {
    Activity activity;
    SiteId after = trace::unknown_site;  // Where "code before" begins.
    Time cost{};
  };

  Kind kind{};
  std::string text;      // What is wrong and where, what it costs, and what a fix would gain.
  std::string advice{};  // What to try. May be empty.
  Time cost{};
  double share = 0;             // Of all threads' time.
  std::optional<Time> gain{};   // The run time that a fix would save.
  std::vector<int> ranks{};     // Sorted. None for a finding about the whole run.
  std::vector<Place> places{};  // The costliest few.
  SiteId site = trace::unknown_site;
  std::optional<Span> worst{};
  Breakdown breakdown{};  // Of the cost.
  Time covered{};         // The part of the time lost that it explains.

  // Whether it says why the job did not end.
  [[nodiscard]] bool is_verdict() const { return kind <= Kind::stopped; }
};

inline std::string_view name_of(Finding::Kind kind) {
  constexpr auto names = std::to_array<std::string_view>(
      {"deadlock",     "died",          "stopped",     "imbalance", "serial",    "lock",   "fine_grained",
       "runtime",      "communication", "io",          "startup",   "unseen",    "tracer", "balanced",
       "inconclusive", "hot_function",  "shared_core", "memory",    "slow_step", "device"});
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace hpctrace::analysis
