// The part of a trace that a user asks about with --from, --to and --ranks.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "analysis/model/prelude.hpp"
#include "trace/model/integrity.hpp"

namespace hpctrace::analysis {

// How much of the time from `begin` to `end` lies between `from` and `to`.
inline trace::Time overlap(trace::Time begin, trace::Time end, trace::Time from, trace::Time to) {
  return std::max(std::min(end, to) - std::max(begin, from), trace::Time{});
}

struct Selection {
  struct RankRange {
    int first = 0;
    int last = 0;
  };

  static constexpr const char* no_steps = "off";  // As `step`: look for none.

  trace::Time from{};
  trace::Time to = trace::never;
  std::vector<RankRange> ranks;  // None means all.
  std::string step{};            // The user region that names a step.

  // From the options' values: times like "2.5", "300ms" or "40us", ranks like "0-3,8". Throws Error on bad ones.
  static Selection parse(const std::optional<std::string>& from, const std::optional<std::string>& to,
                         const std::optional<std::string>& ranks);

  // Throws Error if the trace has nothing in it.
  void check_against(const trace::Integrity& integrity) const;

  [[nodiscard]] std::vector<int> ranks_of(const trace::Integrity& integrity) const;
  [[nodiscard]] bool is_everything() const { return !narrows_time() && ranks.empty(); }
  [[nodiscard]] bool narrows_time() const { return from > trace::Time{} || to != trace::never; }
  [[nodiscard]] bool has_rank(int rank) const {
    return ranks.empty() ||
           std::ranges::any_of(ranks, [rank](RankRange range) { return rank >= range.first && rank <= range.last; });
  }
  [[nodiscard]] bool has_time(trace::Time time) const { return time >= from && time < to; }
  [[nodiscard]] trace::Time clip(trace::Time time) const { return std::clamp(time, from, to); }
  // How much of a span lies in the window.
  [[nodiscard]] trace::Time overlap(trace::Time begin, trace::Time end) const {
    return analysis::overlap(begin, end, from, to);
  }
};

}  // namespace hpctrace::analysis
