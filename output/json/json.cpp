#include "output/json/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "analysis/model/activity_text.hpp"
#include "output/common/ending.hpp"
#include "output/common/run.hpp"
#include "output/common/warnings.hpp"
#include "output/steps/steps.hpp"

namespace hpctrace::output {
namespace {

using Json = nlohmann::ordered_json;
using analysis::Report;
using trace::to_seconds;

// Rises when a key is added. The first release, which lacks this key, counts as 1.
constexpr int schema = 3;

Json or_null(std::optional<double> figure) { return figure ? Json(*figure) : Json(); }
Json or_null(std::optional<trace::Time> time) { return time ? Json(to_seconds(*time)) : Json(); }
Json site_or_null(const Report& report, trace::SiteId site) {
  return site != trace::unknown_site ? Json(report.site(site).full()) : Json();
}

template <class Items, class Row>
Json table(const Items& items, Row row) {
  Json rows = Json::array();
  for (const auto& item : items) rows.push_back(row(item));
  return rows;
}

Json frame_json(const SourceLine& site) { return {{"function", site.function}, {"site", site.full()}}; }

Json function_or_null(const Report& report, trace::SiteId site) {
  return site != trace::unknown_site ? Json(report.site(site).function) : Json();
}

void add_breakdown(const Report& report, const analysis::Breakdown& breakdown, Json& json) {
  json["functions"] = table(breakdown.functions, [&](const analysis::FunctionTime& function) {
    Json row = frame_json(report.site(function.site));
    row.update({{"seconds", to_seconds(function.time)},
                {"blocked_seconds", to_seconds(function.blocked)},
                {"callee", function_or_null(report, function.callee)},
                {"caller", function_or_null(report, function.caller)}});
    return row;
  });
  json["samples"] = breakdown.samples;
  json["without_core_seconds"] = to_seconds(breakdown.without_core);
}

// Names from the program need not be UTF-8.
std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json node_json(const trace::NodeTiming& node) {
  constexpr std::array sources{"reference", "traffic", "wall_clock"};
  return {{"host", node.host},
          {"ranks", node.ranks},
          {"clock", sources.at(node.source)},
          {"offset", node.offset},
          {"drift", node.drift},
          {"uncertainty", node.source == trace::NodeTiming::wall_clock ? Json() : Json(node.uncertainty)}};
}

Json run_json(const trace::Integrity& integrity) {
  Json json{{"environment", Json::object()}, {"differences", Json::array()}};
  for (const std::string_view key : {core::command_key, core::mpi_library_key, core::openmp_runtime_key})
    json[std::string(key)] = nullptr;
  for (const auto& [key, values] : integrity.properties) {
    const std::string first = integrity.property(key);
    (is_variable(key) ? json["environment"] : json)[key] = first;
    for (const auto& [value, rank] : values) {
      if (value != first) json["differences"].push_back({{"key", key}, {"rank", rank}, {"value", value}});
    }
  }
  return json;
}

Json unseen_json(const trace::Integrity& integrity) {
  Json rows = Json::array();
  for (const auto& [runtime, reasons] : integrity.unseen) {
    for (const auto& [reason, ranks] : reasons)
      rows.push_back({{"runtime", runtime == Runtime::mpi ? "mpi" : "openmp"}, {"reason", reason}, {"ranks", ranks}});
  }
  return rows;
}

Json describe(const trace::Integrity& integrity, const std::vector<std::string>& warnings,
              const std::vector<analysis::OpenCall>& open_calls) {
  return {{"schema", schema},
          {"program", integrity.program},
          {"ranks", integrity.ranks.size()},
          {"run", run_json(integrity)},
          {"warnings", warnings},
          {"complete", integrity.flaws().empty()},
          {"running", integrity.is_running},
          {"lost_events", integrity.lost_events()},
          {"lost", table(integrity.lost,
                         [](const auto& entry) -> Json {
                           return {
                               {"rank", entry.first.first}, {"thread", entry.first.second}, {"events", entry.second}};
                         })},
          {"flaws", integrity.flaws()},
          {"notes", integrity.notes},
          {"unseen", unseen_json(integrity)},
          {"transport", integrity.transport},
          {"events", integrity.events},
          {"seconds", to_seconds(integrity.end)},
          {"start_time", to_seconds(trace::Time(integrity.origin))},
          {"nodes", table(integrity.nodes, node_json)},
          {"open_calls", table(open_calls, [](const analysis::OpenCall& call) -> Json {
             return {{"rank", call.thread.rank},
                     {"thread", call.thread.thread},
                     {"name", call.name},
                     {"site", call.site.full()},
                     {"seconds", to_seconds(call.duration)},
                     {"path", table(call.path, frame_json)}};
           })}};
}

Json ending_json(const analysis::Whereabouts& whereabouts) {
  Json json{{"verdict", fmt::format("{}", fmt::join(verdict_lines(whereabouts), " "))},
            {"deadlock", whereabouts.deadlock.ranks},
            {"clues", whereabouts.clues}};
  json["deaths"] = table(whereabouts.deaths, [](const auto& death) -> Json {
    return {{"rank", death.rank},
            {"how", death.how},
            {"where", death.where},
            {"site", death.site.full()},
            {"last_seen", to_seconds(death.time)}};
  });
  json["places"] = table(whereabouts.places, [](const auto& place) -> Json {
    return {{"ranks", place.ranks},
            {"thread", place.thread ? Json(*place.thread) : Json()},
            {"what", place.what},
            {"seconds", or_null(place.duration)},
            {"doing", place.doing.empty() ? Json() : Json(place.doing)},
            {"path", table(place.path, frame_json)}};
  });
  return json;
}

Json row_json(const analysis::Profile::Row& row) {
  return {{"rank", row.rank},
          {"name", row.name},
          {"count", row.count},
          {"seconds", to_seconds(row.time)},
          {"median_seconds", or_null(row.durations.median())},
          {"longest_seconds", or_null(row.durations.longest())}};
}

void add_profile(const Report& report, Json& json) {
  std::map<std::pair<int, std::string_view>, analysis::Profile::Row> calls;
  json["calls"] = json["call_sites"] = json["constructs"] = Json::array();
  for (const analysis::Profile::Row& row : report.profile) {
    json[row.source == Source::openmp ? "constructs" : "call_sites"]
        .emplace_back(row_json(row))
        .update(frame_json(report.site(row.site)));
    if (row.source == Source::openmp) continue;
    const auto [call, is_new] = calls.try_emplace({row.rank, row.name}, row);
    if (is_new) continue;
    call->second.count += row.count;
    call->second.time += row.time;
    call->second.durations += row.durations;
  }
  json["calls"] = table(calls, [](const auto& entry) { return row_json(entry.second); });
  json["openmp"] = table(report.openmp, [](const auto& entry) -> Json {
    const auto& [rank, counts] = entry;
    return {{"rank", rank},
            {"parallel_regions", counts.parallel_regions},
            {"implicit_tasks", counts.implicit_tasks},
            {"explicit_tasks", counts.explicit_tasks}};
  });
}

void add_functions(const Report& report, Json& json) {
  json["functions"] = table(report.functions, [&](const analysis::FunctionRow& row) -> Json {
    const auto line_json = [&](const analysis::FunctionRow::Line& line) -> Json {
      return {{"site", report.site(line.site).full()}, {"seconds", to_seconds(line.time)}};
    };
    return {{"rank", row.rank},
            {"function", report.site(row.site).function},
            {"site", report.site(row.site).full()},
            {"seconds", to_seconds(row.time)},
            {"total_seconds", to_seconds(row.total)},
            {"blocked_seconds", to_seconds(row.blocked)},
            {"caller", function_or_null(report, row.caller)},
            {"lines", table(row.lines, line_json)},
            {"counters", row.counters}};
  });
  json["call_paths"] = table(report.call_paths, [&](const analysis::Profile::PathRow& row) -> Json {
    return {{"rank", row.rank},
            {"name", row.name},
            {"path", table(report.frames(row.path), [&](trace::SiteId site) { return frame_json(report.site(site)); })},
            {"count", row.count},
            {"seconds", to_seconds(row.time)}};
  });
}

void add_node_use(const Report& report, Json& json) {
  json["thread_use"] = table(report.thread_use, [](const analysis::ThreadUse& use) -> Json {
    return {{"rank", use.thread.rank},
            {"thread", use.thread.thread},
            {"seconds", to_seconds(use.wall())},
            {"cpu_seconds", to_seconds(use.cpu)},
            {"run_queue_seconds", to_seconds(use.run_queue)},
            {"blocked_seconds", to_seconds(use.blocked)},
            {"work_cpu_seconds", to_seconds(use.work)},
            {"work_run_queue_seconds", to_seconds(use.work_run_queue)},
            {"io_seconds", to_seconds(use.io)},
            {"samples", use.samples},
            {"missed_samples", use.missed_samples},
            {"allowed_cpus", use.allowed_cpus},
            {"cpus", use.cpus},
            {"counters", use.counters}};
  });
  const auto point_json = [](const analysis::RankUse::Point& point) -> Json {
    return {{"time", to_seconds(point.time)},
            {"resident_bytes", point.resident_bytes},
            {"read_bytes", point.read_bytes},
            {"written_bytes", point.written_bytes}};
  };
  json["rank_use"] = table(report.rank_use, [&](const analysis::RankUse& use) -> Json {
    return {{"rank", use.rank},
            {"peak_resident_bytes", use.peak_resident_bytes},
            {"read_bytes", use.course.back().read_bytes},
            {"written_bytes", use.course.back().written_bytes},
            {"course", table(use.course, point_json)}};
  });
}

Json summary_json(const analysis::SummaryExtras& summary) {
  return {{"limits", summary.limits},
          {"course", table(summary.course, [](const analysis::SummaryExtras::Bin& bin) -> Json {
             return {{"from", to_seconds(bin.begin)},
                     {"to", to_seconds(bin.end)},
                     {"work", to_seconds(bin.work)},
                     {"mpi", to_seconds(bin.mpi)},
                     {"openmp", to_seconds(bin.openmp)},
                     {"idle", to_seconds(bin.idle)},
                     {"calls", bin.calls},
                     {"sent_bytes", bin.sent_bytes},
                     {"resident_bytes", bin.resident_bytes},
                     {"read_bytes", bin.read_bytes},
                     {"written_bytes", bin.written_bytes}};
           })}};
}

void add_messages(const Report& report, Json& json) {
  const analysis::Volumes& volumes = report.volumes;
  json["messages"] = table(volumes.messages, [](const auto& entry) -> Json {
    const auto& [ranks, amount] = entry;
    return {{"from", ranks.first}, {"to", ranks.second}, {"count", amount.count}, {"bytes", amount.received}};
  });
  json["unreceived_messages"] = table(volumes.unreceived, [](const auto& entry) -> Json {
    const auto& [ranks, amount] = entry;
    return {{"from", ranks.first}, {"to", ranks.second}, {"count", amount.count}, {"bytes", amount.sent}};
  });
  json["unmatched_messages"] = report.unmatched_messages;
  json["unknown_messages"] = report.unknown_messages;
  json["clock_violations"] = volumes.clock_violations;
  json["message_sizes"] = Json::array();
  for (std::size_t bits = 0; bits < 64; ++bits) {
    const std::uint64_t limit = std::uint64_t{1} << bits;
    if (const auto count = volumes.sizes.at(bits))
      json["message_sizes"].push_back({{"min_bytes", limit / 2}, {"max_bytes", limit - 1}, {"count", count}});
  }
  json["communicators"] = Json::array();
  for (std::uint32_t id = 0; id < report.communicators.size(); ++id) {
    const Report::Communicator& communicator = report.communicators[id];
    if (communicator.name == "MPI_COMM_SELF" && !volumes.messages_by_communicator.contains(id)) continue;
    const auto found = volumes.messages_by_communicator.find(id);
    const auto amount = found != volumes.messages_by_communicator.end() ? found->second : analysis::Volumes::Amount{};
    json["communicators"].push_back({{"id", id},
                                     {"name", communicator.name},
                                     {"size", communicator.size},
                                     {"inter", communicator.is_inter},
                                     {"messages", amount.count},
                                     {"bytes", amount.received}});
  }
}

void add_other_traffic(const Report& report, Json& json) {
  json["collectives"] = table(report.volumes.collectives, [&](const auto& entry) -> Json {
    const auto& [key, amount] = entry;
    return {{"name", "MPI_" + key.second}, {"communicator", report.communicators.at(key.first).name},
            {"calls", amount.count},       {"matched", amount.matched},
            {"sent_bytes", amount.sent},   {"received_bytes", amount.received}};
  });
  json["mismatched_collectives"] = report.mismatched_collectives;
  json["one_sided"] = table(report.volumes.one_sided, [](const auto& entry) -> Json {
    const auto& [ranks, amount] = entry;
    return {{"origin", ranks.first},
            {"target", ranks.second},
            {"calls", amount.count},
            {"sent_bytes", amount.sent},
            {"received_bytes", amount.received}};
  });
  json["files"] = table(report.volumes.files, [](const auto& entry) -> Json {
    const auto& [name, amount] = entry;
    return {{"name", name}, {"calls", amount.count}, {"written_bytes", amount.sent}, {"read_bytes", amount.received}};
  });
}

Json span_json(const analysis::Span& span) {
  return {{"rank", span.thread.rank},
          {"thread", span.thread.thread},
          {"from", to_seconds(span.begin)},
          {"to", to_seconds(span.end)}};
}

Json parts_json(const analysis::TimeParts& parts) {
  return {{"work", to_seconds(parts.work)},
          {"mpi", to_seconds(parts.mpi)},
          {"mpi_wait", to_seconds(parts.mpi_wait)},
          {"openmp", to_seconds(parts.openmp)},
          {"openmp_wait", to_seconds(parts.openmp_wait)},
          {"device_wait", to_seconds(parts.device_wait)},
          {"idle", to_seconds(parts.idle)},
          {"unrecorded", to_seconds(parts.unrecorded)}};
}

Json efficiency_json(const analysis::Efficiency& root) {
  const Json start = root.factors.empty() ? Json() : Json(1.0);
  Json json = {{root.key, or_null(root.value)}, {"load_balance", start}, {"communication", start}};
  for (const analysis::Efficiency& level : root.factors) {
    json[level.key] = or_null(level.value);
    for (const analysis::Efficiency& factor : level.factors) {
      const Json value = json[factor.key] = or_null(factor.value);
      Json& product = json[factor.key.substr(factor.key.find('_') + 1)];
      product = product.is_null() || value.is_null() ? Json() : Json(product.get<double>() * value.get<double>());
    }
  }
  return json;
}

Json waits_json(const Report& report, const std::vector<analysis::WaitTotal>& waits) {
  return table(waits, [&](const analysis::WaitTotal& wait) -> Json {
    return {{"kind", name_of(wait.kind)},
            {"rank", wait.thread.rank},
            {"thread", wait.thread.thread},
            {"name", wait.name},
            {"site", report.site(wait.site).full()},
            {"function", report.site(wait.site).function},
            {"count", wait.count},
            {"seconds", to_seconds(wait.time)},
            {"worst", span_json(wait.worst)}};
  });
}

Json activity_json(const Report& report, trace::ThreadId thread, const analysis::Activity& activity, trace::Time time,
                   const analysis::Breakdown& breakdown) {
  Json json{{"rank", thread.rank},
            {"thread", thread.thread},
            {"name", activity.name},
            {"activity", activity_text(activity)},
            {"site", report.site(activity.site).full()},
            {"function", report.site(activity.site).function},
            {"seconds", to_seconds(time)}};
  add_breakdown(report, breakdown, json);
  return json;
}

Json causes_json(const Report& report, const std::vector<analysis::Cause>& causes) {
  return table(causes, [&](const analysis::Cause& cause) {
    Json json = activity_json(report, cause.thread, cause.activity, cause.time, cause.breakdown);
    json["worst"] = span_json(cause.worst);
    return json;
  });
}

Json finding_json(const Report& report, const analysis::Finding& finding) {
  const auto place_json = [&](const analysis::Finding::Place& place) -> Json {
    return {{"name", place.activity.name},
            {"activity", activity_text(place.activity)},
            {"site", site_or_null(report, place.activity.site)},
            {"after", site_or_null(report, place.after)},
            {"seconds", to_seconds(place.cost)}};
  };
  Json json{{"kind", name_of(finding.kind)},
            {"text", finding.text},
            {"advice", finding.advice},
            {"seconds", to_seconds(finding.cost)},
            {"share", finding.share},
            {"gain_seconds", or_null(finding.gain)},
            {"ranks", finding.ranks},
            {"site", site_or_null(report, finding.site)},
            {"places", table(finding.places, place_json)},
            {"worst", finding.worst ? span_json(*finding.worst) : Json()}};
  add_breakdown(report, finding.breakdown, json);
  return json;
}

void add_diagnosis(const Report& report, Json& json) {
  const analysis::Diagnosis& diagnosis = report.diagnosis;
  json["window"] = {{"from", to_seconds(diagnosis.begin)}, {"to", to_seconds(diagnosis.end)}};
  json["findings"] =
      table(report.findings, [&](const analysis::Finding& finding) { return finding_json(report, finding); });
  json["loss"] = {{"seconds", to_seconds(report.loss)}, {"covered_seconds", to_seconds(report.covered)}};
  json["efficiency"] = efficiency_json(diagnosis.efficiency);
  json["tracer"] = {
      {"seconds", to_seconds(diagnosis.tracer_time)}, {"share", or_null(tracer_share(diagnosis))}, {"estimated", true}};
  json["waits"] = waits_json(report, diagnosis.waits);
  json["causes"] = causes_json(report, diagnosis.causes);
  json["idle_causes"] = causes_json(report, diagnosis.idle_causes);
  json["critical_path"] = table(diagnosis.critical_path.lines, [&](const analysis::CriticalPath::Line& line) {
    return activity_json(report, line.thread, line.activity, line.time, line.breakdown);
  });
  json["threads"] = table(diagnosis.threads, [](const analysis::ThreadTime& thread) {
    Json row = span_json(thread.lifetime);
    row["parts"] = parts_json(thread.parts);
    return row;
  });
  json["devices"] = table(diagnosis.devices, [&](const analysis::DeviceUse& use) -> Json {
    const auto host_json = [&](const analysis::DeviceUse::HostTime& host) -> Json {
      return {{"name", host.activity.name},
              {"activity", activity_text(host.activity)},
              {"site", site_or_null(report, host.activity.site)},
              {"seconds", to_seconds(host.time)}};
    };
    return {{"rank", use.rank},
            {"device", use.device},
            {"busy_seconds", to_seconds(use.busy)},
            {"busy_share", or_null(busy_share(use, diagnosis))},
            {"while_idle", table(use.while_idle, host_json)}};
  });
  json["helper_threads"] = table(diagnosis.helpers, [](trace::ThreadId helper) -> Json {
    return {{"rank", helper.rank}, {"thread", helper.thread}};
  });
  json["phases"] = table(diagnosis.phases, [&](const analysis::Phase& phase) {
    Json row{{"name", phase.name},
             {"seconds", to_seconds(phase.parts.total())},
             {"parts", parts_json(phase.parts)},
             {"critical_path_seconds", to_seconds(phase.critical_path)},
             {"efficiency", efficiency_json(phase.efficiency)},
             {"waits", waits_json(report, phase.waits)},
             {"causes", causes_json(report, phase.causes)}};
    add_breakdown(report, phase.breakdown, row);
    return row;
  });
}

}  // namespace

std::string report_json(const Report& report) {
  Json json = describe(report.integrity, warnings(report), report.open_calls);
  json["ending"] = report.whereabouts ? ending_json(*report.whereabouts) : Json();
  if (!report.is_profile_only) add_diagnosis(report, json);
  json["summary"] = report.summary ? summary_json(*report.summary) : Json();
  add_profile(report, json);
  add_functions(report, json);
  add_node_use(report, json);
  if (report.is_profile_only) return dump(json);
  json["steps"] = steps_json(report, report);
  add_messages(report, json);
  add_other_traffic(report, json);
  return dump(json);
}

std::string where_json(const analysis::Whereabouts& whereabouts) {
  Json json = describe(whereabouts.integrity, caveats({}, whereabouts.integrity), whereabouts.open_calls);
  json.update(ending_json(whereabouts));
  return dump(json);
}

}  // namespace hpctrace::output
