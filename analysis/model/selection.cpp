#include "analysis/model/selection.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/job/settings.hpp"
#include "core/support/text.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::analysis {
namespace {

trace::Time parse_time(std::string_view option, std::string_view text) {
  constexpr double latest = 1e18;
  const std::optional<double> seconds = parse_seconds(text);
  if (!seconds) {
    throw Error(fmt::format("--{} '{}' is not a time. Give the time since the trace's start, like 2.5, 300ms or 1m.",
                            option, printable(text)));
  }
  return trace::Time(std::llround(std::min(*seconds * 1e9, latest)));
}

std::vector<Selection::RankRange> parse_ranks(std::string_view text) {
  const Error bad(fmt::format("--ranks '{}' is not a list of ranks. Write it like 0-3,8.", printable(text)));
  std::vector<Selection::RankRange> ranges;
  for (const std::string_view piece : split(text, ", ")) {
    const std::size_t dash = piece.find('-');
    const auto first = parse_number<int>(piece.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_number<int>(piece.substr(dash + 1));
    if (!first || !last || *last < *first) throw Error(bad);
    ranges.push_back({*first, *last});
  }
  if (ranges.empty()) throw Error(bad);
  return ranges;
}

}  // namespace

Selection Selection::parse(const std::optional<std::string>& from, const std::optional<std::string>& to,
                           const std::optional<std::string>& ranks) {
  Selection selection;
  if (from) selection.from = parse_time("from", *from);
  if (to) selection.to = parse_time("to", *to);
  if (ranks) selection.ranks = parse_ranks(*ranks);
  if (selection.to <= selection.from) {
    throw Error(fmt::format("the window from {} to {} is empty. Give a --to that is later than --from.",
                            time_text(selection.from), time_text(selection.to)));
  }
  return selection;
}

std::vector<int> Selection::ranks_of(const trace::Integrity& integrity) const {
  std::vector<int> found;
  std::ranges::copy_if(integrity.ranks, std::back_inserter(found), [this](int rank) { return has_rank(rank); });
  return found;
}

void Selection::check_against(const trace::Integrity& integrity) const {
  if (from > integrity.end) {
    throw Error(fmt::format("--from {} is after the trace's end at {}. Give an earlier time.", time_text(from),
                            time_text(integrity.end)));
  }
  if (!ranks.empty() && ranks_of(integrity).empty()) {
    throw Error(fmt::format("--ranks names no rank of this trace. Choose from {}.",
                            format_ranks(std::vector(integrity.ranks.begin(), integrity.ranks.end()))));
  }
}

}  // namespace hpctrace::analysis
