#include <fmt/format.h>

#include "analysis/model/activity_text.hpp"
#include "analysis/steps/wording.hpp"
#include "output/steps/steps.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::output {
namespace {

using analysis::MainLoop;

std::string because(const analysis::Overview& overview, const std::optional<MainLoop::Reason>& reason) {
  return reason ? ": " + analysis::steps::reason_text(*reason, overview.sites) + "." : ".";
}

std::string call_phrase(const analysis::Overview& overview, const std::string& name, trace::SiteId site) {
  return analysis::activity_phrase({analysis::Activity::Kind::call, name, site}, overview.site(site));
}

}  // namespace

std::vector<std::string> step_lines(const analysis::Overview& overview, const analysis::Steps& steps) {
  if (!steps.has_looked_for_loop) return {};
  if (!steps.main_loop) return {"No main loop: no calls repeat through a fifth of the run. A region can name a step."};
  const MainLoop& loop = *steps.main_loop;
  std::vector<std::string> lines{
      fmt::format("{} of typically {}, after {} of set-up and with {} to end; {}.", counted(loop.count, "step"),
                  time_text(loop.median), time_text(loop.setup), time_text(loop.teardown),
                  loop.is_region ? "each is a region \"" + loop.marker + "\""
                                 : "counted by " + call_phrase(overview, loop.marker, loop.site))};
  if (const MainLoop::Step& slowest = loop.longest.front(); slowest.is_slow) {
    lines.push_back(fmt::format("{} {}. The slowest is step {} ({}), with {}{}", counted(loop.slow_count, "slow step"),
                                (loop.slow_count == 1 ? "adds " : "add ") + time_text(loop.slow_excess), slowest.index,
                                analysis::steps::options_for(slowest), time_text(slowest.length()),
                                because(overview, slowest.reason)));
  }
  if (loop.drift && loop.drift->is_clear) {
    lines.push_back(fmt::format("Steps get {}, from {} in the first fifth to {} in the last{}",
                                loop.drift->late > loop.drift->early ? "slower" : "faster",
                                time_text(loop.drift->early), time_text(loop.drift->late),
                                because(overview, loop.drift->reason)));
  }
  for (const MainLoop::Variant& variant : loop.variants) {
    lines.push_back(fmt::format("The {} steps with {}{} take {}{}", variant.count,
                                call_phrase(overview, variant.call, variant.site),
                                variant.period > 0 ? fmt::format(", one in {},", variant.period) : "",
                                time_text(variant.median), because(overview, variant.reason)));
  }
  return lines;
}

std::vector<std::vector<std::string>> slow_step_rows(const analysis::Overview& overview, const analysis::Steps& steps) {
  std::vector<std::vector<std::string>> rows;
  if (!steps.main_loop) return rows;
  for (const MainLoop::Step& step : steps.main_loop->longest) {
    if (!step.is_slow) continue;
    rows.push_back({std::to_string(step.index), time_text(step.length()), analysis::steps::options_for(step),
                    step.reason ? analysis::steps::reason_text(*step.reason, overview.sites) : ""});
  }
  return rows;
}

}  // namespace hpctrace::output
