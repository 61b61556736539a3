#include <nlohmann/json.hpp>

#include "analysis/model/activity_text.hpp"
#include "output/steps/steps.hpp"

namespace hpctrace::output {
namespace {

using Json = nlohmann::ordered_json;
using analysis::Overview;
using Loop = analysis::MainLoop;
using trace::to_seconds;

Json with_reason(const Overview& overview, Json json, const std::optional<Loop::Reason>& reason) {
  json["functions"] = Json::array();
  for (const char* key : {"rank", "thread", "activity", "activity_site", "without_core_seconds"}) json[key] = nullptr;
  if (!reason) return json;
  const auto add = [&](trace::SiteId id, trace::Time time) {
    const SourceLine& site = overview.site(id);
    json["functions"].push_back({{"function", site.function}, {"site", site.full()}, {"seconds", to_seconds(time)}});
  };
  for (const analysis::FunctionTime& function : reason->breakdown.functions) add(function.site, function.time);
  json["rank"] = reason->thread.rank;
  json["thread"] = reason->thread.thread;
  json["activity"] = activity_text(reason->activity);
  json["activity_site"] = overview.site(reason->activity.site).full();
  json["without_core_seconds"] = to_seconds(reason->breakdown.without_core);
  return json;
}

Json step_json(const Overview& overview, const Loop::Step& step) {
  return with_reason(overview,
                     {{"index", step.index},
                      {"seconds", to_seconds(step.length())},
                      {"from", to_seconds(step.begin)},
                      {"to", to_seconds(step.end)}},
                     step.reason);
}

}  // namespace

Json steps_json(const Overview& overview, const analysis::Steps& steps) {
  if (!steps.main_loop) return nullptr;
  const Loop& loop = *steps.main_loop;
  Json json{{"count", loop.count},
            {"median_seconds", to_seconds(loop.median)},
            {"slowest", step_json(overview, loop.longest.front())},
            {"name", loop.marker},
            {"site", overview.site(loop.site).full()},
            {"region", loop.is_region},
            {"from", to_seconds(loop.begin)},
            {"to", to_seconds(loop.end)},
            {"setup_seconds", to_seconds(loop.setup)},
            {"teardown_seconds", to_seconds(loop.teardown)},
            {"slow_count", loop.slow_count},
            {"slow_seconds", to_seconds(loop.slow_excess)},
            {"slow", Json::array()},
            {"drift", nullptr},
            {"variants", Json::array()},
            {"steps_per_point", loop.points.front().count},
            {"seconds", Json::array()}};
  for (const Loop::Step& step : loop.longest) {
    if (step.is_slow) json["slow"].push_back(step_json(overview, step));
  }
  if (const auto& drift = loop.drift) {
    json["drift"] = with_reason(overview,
                                {{"early_seconds", to_seconds(drift->early)},
                                 {"late_seconds", to_seconds(drift->late)},
                                 {"clear", drift->is_clear}},
                                drift->reason);
  }
  for (const Loop::Variant& variant : loop.variants) {
    json["variants"].push_back(with_reason(overview,
                                           {{"name", variant.call},
                                            {"site", overview.site(variant.site).full()},
                                            {"count", variant.count},
                                            {"first", variant.first},
                                            {"period", variant.period > 0 ? Json(variant.period) : Json()},
                                            {"median_seconds", to_seconds(variant.median)}},
                                           variant.reason));
  }
  for (const Loop::Point& point : loop.points)
    json["seconds"].push_back(to_seconds(point.total) / static_cast<double>(point.count));
  return json;
}

}  // namespace hpctrace::output
