#include "analysis/findings/own_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "analysis/findings/wording.hpp"
#include "analysis/functions/stacks.hpp"
#include "analysis/model/function_text.hpp"
#include "core/support/text.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::analysis::findings {
namespace {

using namespace std::chrono_literals;

double percent_of(Time part, Time whole) { return 100 * to_seconds(part) / to_seconds(std::max(whole, part)); }

bool is_computing(const FunctionTime& function) {
  return 2 * function.blocked < function.time && 2 * function.io < function.time;
}

Time time_on_path(const Facts& facts, const FunctionTime& function) {
  const std::vector<FunctionTime>& all = facts.diagnosis.critical_path.breakdown.functions;
  const auto found = std::ranges::find(all, function_of(facts.site(function.site)),
                                       [&](const FunctionTime& one) { return function_of(facts.site(one.site)); });
  return found == all.end() ? Time{} : found->time;
}

Finding about_function(const Facts& facts, Finding::Kind kind, const Breakdown& breakdown, Time cost) {
  return {.kind = kind,
          .text = {},
          .cost = cost,
          .share = std::min(facts.share_of(cost), 1.0),
          .site = breakdown.functions.front().site,
          .breakdown = breakdown};
}

std::string hot_advice(const Facts& facts, const FunctionTime& function) {
  const SourceLine& site = facts.site(function.site);
  if (!is_computing(function)) return "See what it waits for there, and whether other work could be done meanwhile.";
  const std::string action = function.callee != unknown_site ? "Make that call less often, or make it cheaper."
                                                             : "Make this function faster, or call it less often.";
  return site.line != 0 ? action + " --all lists its hottest lines." : action;
}

std::string_view io_advice(const Facts& facts, const FunctionTime& top, Time blocked, Time all, bool are_few) {
  const std::string& call = facts.site(top.callee).function;
  const auto calls = [&](auto... parts) { return ((call.find(parts) != std::string::npos) || ...); };
  if (calls("sync")) return "Sync less often.";
  if (2 * blocked < all && calls("printf", "scanf", "gfortran", "stream"))
    return "Most of it is CPU time in formatted I/O. Use a binary format, and write less often.";
  if (are_few) return "Read and write less or less often, let all ranks take part, or overlap it with work.";
  return "Read and write less or less often, in larger pieces, or overlap it with work.";
}

// Bytes a second, if the memory has risen through all of the run's later part. Set-up and levelling off do not count.
std::optional<double> growth_of(const RankUse& use) {
  constexpr int parts = 5;
  constexpr std::uint64_t least_growth = 32 << 20;
  // At exit it may be freed.
  const std::span points = std::span(use.course).first(use.course.size() - 1);
  if (std::ssize(points) < 2 * parts) return std::nullopt;
  const Time begin = points.front().time + (points.back().time - points.front().time) / 3;
  const auto first = std::ranges::lower_bound(points, begin, {}, &RankUse::Point::time);
  const auto count = points.end() - first - 1;
  if (count < parts || points.back().resident_bytes < first->resident_bytes + least_growth) return std::nullopt;
  const std::uint64_t growth = points.back().resident_bytes - first->resident_bytes;
  for (int part = 0; part < parts; ++part) {
    if (first[count * (part + 1) / parts].resident_bytes <
        first[count * part / parts].resident_bytes + growth / parts / 4)
      return std::nullopt;
  }
  if (10 * growth < first->resident_bytes) return std::nullopt;
  return static_cast<double>(growth) / to_seconds(std::max(points.back().time - first->time, Time(1)));
}

}  // namespace

// The hottest function that computes. If there is none, the one in which the critical path is blocked.
std::optional<Finding> on_hot_function(const Facts& facts) {
  const CriticalPath& path = facts.diagnosis.critical_path;
  const Time least = std::max<Time>(facts.run_time() / 50, 20ms);
  Breakdown found = facts.functions.hottest;
  std::erase_if(found.functions, [](const FunctionTime& one) { return !is_computing(one); });
  const bool sleeps = found.functions.empty() || found.functions.front().time < least ||
                      (!path.breakdown.functions.empty() && !is_computing(path.breakdown.functions.front()) &&
                       path.breakdown.functions.front().time > 2 * found.functions.front().time);
  if (sleeps) found = path.breakdown;
  if (found.functions.empty() || found.functions.front().time < least) return std::nullopt;
  const FunctionTime& top = found.functions.front();
  if (2 * top.io > top.time) return std::nullopt;

  Time whole = sleeps ? path.length : Time{};
  for (const ThreadUse& thread : facts.use.thread_use) whole += sleeps ? Time{} : thread.work;
  Finding finding = about_function(facts, Finding::Kind::hot_function, found, top.time);
  finding.text =
      fmt::format("Most time goes to {}: {}, or {:.0f}% of {}", function_phrase(top, facts.sites), time_text(top.time),
                  percent_of(top.time, whole), sleeps ? "the critical path" : "the program's own CPU time");
  if (const Time on_path = time_on_path(facts, top); !sleeps && on_path > Time{})
    finding.text += fmt::format(" and {:.0f}% of the critical path", percent_of(on_path, path.length));
  std::string_view joint = ". It is followed by ";
  for (const FunctionTime& next : found.functions | std::views::drop(1) | std::views::take(2)) {
    if (50 * next.time < whole) break;
    finding.text += fmt::format("{}{} with {:.0f}%", std::exchange(joint, " and "), function_name(next, facts.sites),
                                percent_of(next.time, whole));
  }
  finding.text += ".";
  finding.advice = hot_advice(facts, top);
  return finding;
}

std::optional<Finding> on_file_io(const Facts& facts, std::span<const Problem* const> held_up) {
  const Breakdown& found = facts.functions.in_io;
  std::map<int, Time> by_rank;
  Time blocked{};
  Time longest{};
  for (const ThreadUse& thread : facts.use.thread_use) {
    by_rank[thread.thread.rank] += thread.io;
    blocked += thread.io_blocked;
    longest = std::max(longest, thread.io);
  }
  const CriticalPath& path = facts.diagnosis.critical_path;
  const Time gain = std::min(path.length > Time{} ? path.breakdown.io : longest, facts.run_time());
  if (found.functions.empty() || (held_up.empty() && gain < std::max<Time>(facts.run_time() / 20, 25ms)))
    return std::nullopt;

  Time waiting{};
  for (const Problem* problem : held_up) waiting += problem->cost();
  Finding finding = about_function(facts, Finding::Kind::io, found, found.io + waiting);
  finding.gain = gain;
  for (const auto& [rank, time] : by_rank) {
    if (4 * time >= longest) finding.ranks.push_back(rank);
  }
  RankUse::Point moved;
  for (const RankUse& rank : facts.use.rank_use) {
    if (!std::ranges::binary_search(finding.ranks, rank.rank)) continue;
    moved.read_bytes += rank.course.back().read_bytes;
    moved.written_bytes += rank.course.back().written_bytes;
  }
  const FunctionTime& top = found.functions.front();
  finding.text = fmt::format("File I/O takes {} on {}, {:.0f}% of it blocked. {} has {:.0f}% of it.",
                             time_text(found.io), ranks_text(facts, finding.ranks), percent_of(blocked, found.io),
                             function_phrase(top, facts.sites), percent_of(top.time, found.io));
  if (moved.read_bytes + moved.written_bytes > 0) {
    finding.text += fmt::format(" In all, {} are written and {} read there.", format_bytes(moved.written_bytes),
                                format_bytes(moved.read_bytes));
  }
  if (!held_up.empty()) {
    finding.text += fmt::format(" Others wait {} for it.", cost_text(facts, waiting));
    finding.worst = held_up.front()->top().worst;
    for (const Problem* problem : held_up) add_places(finding, *problem);
  }
  finding.text +=
      fmt::format(" Without it, the run would be about {} shorter, of {}.", roughly(gain), roughly(facts.run_time()));
  finding.advice = io_advice(facts, top, blocked, found.io, 2 * finding.ranks.size() <= facts.ranks);
  return finding;
}

std::optional<Finding> on_memory(const Facts& facts) {
  Finding finding{.kind = Finding::Kind::memory,
                  .text = {},
                  .advice = "Look for what each step allocates and never frees, or for a container that only grows."};
  const RankUse* worst = nullptr;
  double fastest = 0;
  for (const RankUse& rank : facts.use.rank_use) {
    const std::optional<double> growth = growth_of(rank);
    if (!growth) continue;
    finding.ranks.push_back(rank.rank);
    if (*growth > fastest) std::tie(worst, fastest) = std::pair(&rank, *growth);
  }
  if (worst == nullptr) return std::nullopt;
  finding.text =
      fmt::format("The memory of {} keeps growing to the end. Rank {} gains {} a second, and reaches {}.",
                  ranks_text(facts, finding.ranks), worst->rank, format_bytes(static_cast<std::uint64_t>(fastest)),
                  format_bytes(worst->peak_resident_bytes));
  return finding;
}

}  // namespace hpctrace::analysis::findings
