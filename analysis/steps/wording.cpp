#include "analysis/steps/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "analysis/model/activity_text.hpp"
#include "analysis/model/function_text.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::analysis::steps {

std::string reason_text(const MainLoop::Reason& reason, std::span<const SourceLine> sites) {
  const auto site = [sites](SiteId id) -> const SourceLine& { return sites[id < sites.size() ? id : unknown_site]; };
  const std::string who = reason.thread.thread == 0
                              ? fmt::format("rank {}", reason.thread.rank)
                              : fmt::format("thread {} of rank {}", reason.thread.thread, reason.thread.rank);
  const Breakdown& breakdown = reason.breakdown;
  if (breakdown.is_starved) return fmt::format("{} waits {} more for a core", who, time_text(breakdown.without_core));
  if (breakdown.functions.empty() || 4 * breakdown.functions.front().time < reason.excess - breakdown.without_core) {
    return fmt::format("{} spends {} more in {}", who, time_text(reason.excess),
                       activity_phrase(reason.activity, site(reason.activity.site)));
  }
  const FunctionTime& top = breakdown.functions.front();
  return fmt::format("{} spends {} more in {}", who, time_text(top.time), function_phrase(top, sites));
}

std::string options_for(const MainLoop::Step& step) {
  // Enough digits to place its ends within a hundredth of its length.
  const int digits = std::clamp(2 - static_cast<int>(std::floor(std::log10(to_seconds(step.length()) + 1e-9))), 0, 9);
  return fmt::format("--from {:.{}f} --to {:.{}f}", to_seconds(step.begin), digits, to_seconds(step.end), digits);
}

std::optional<Finding> slow_step_finding(const MainLoop& loop, std::span<const SourceLine> sites,
                                         const Diagnosis& diagnosis) {
  using namespace std::chrono_literals;
  const MainLoop::Step* slowest = nullptr;
  std::vector<std::uint64_t> others;
  Time gain{};
  for (const MainLoop::Step& step : loop.longest) {
    // A busy machine can hold any step up, and a gap in the trace makes one of many.
    if (!step.is_slow || !step.reason || step.reason->breakdown.is_starved) continue;
    if (step.reason->activity.kind == Activity::Kind::unknown) continue;
    const Time excess = std::min(step.end, diagnosis.end) - std::max(step.begin, diagnosis.begin) - loop.median;
    if (excess < 4 * loop.median || excess < 100ms) continue;
    gain += excess;
    if (slowest != nullptr) others.push_back(step.index);
    if (slowest == nullptr) slowest = &step;
  }
  const Time run_time = diagnosis.end - diagnosis.begin;
  // Who has narrowed the report to one step wants to know what is in it.
  if (slowest == nullptr || !slowest->reason || 10 * gain < run_time || run_time < slowest->length() + 2 * loop.median)
    return std::nullopt;
  const MainLoop::Reason& reason = *slowest->reason;
  std::string text =
      fmt::format("Step {} of {} takes {}, where a typical one takes {}: {}.", slowest->index, loop.count,
                  time_text(slowest->length()), time_text(loop.median), reason_text(reason, sites));
  std::ranges::sort(others);
  if (others.size() == 1) text += fmt::format(" Step {} is slow too.", others.front());
  if (others.size() > 1) text += fmt::format(" Steps {} are slow too.", fmt::join(others, ", "));
  const double share = to_seconds(gain) / to_seconds(run_time);
  const auto& functions = reason.breakdown.functions;
  return Finding{.kind = Finding::Kind::slow_step,
                 .text = text + fmt::format(" That is {}, or {:.0f}% of the run.", time_text(gain), 100 * share),
                 .advice = fmt::format("Look at that step alone, with {}.", options_for(*slowest)),
                 .cost = std::chrono::round<Time>(diagnosis.parts.recorded() * share),
                 .share = share,
                 .gain = gain,
                 .ranks = {reason.thread.rank},
                 .site = functions.empty() ? reason.activity.site : functions.front().site,
                 .worst = Span{reason.thread, slowest->begin, slowest->end},
                 .breakdown = reason.breakdown};
}

}  // namespace hpctrace::analysis::steps
