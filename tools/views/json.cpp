#include <nlohmann/json.hpp>

#include "tools/views/views.hpp"

namespace hpctrace::views {
namespace {

using Json = nlohmann::ordered_json;
using analysis::Report;
using trace::to_seconds;

template <class Items, class Row>
Json table(const Items& items, Row row) {
  Json rows = Json::array();
  for (const auto& item : items) rows.push_back(row(item));
  return rows;
}

// Names from the program need not be UTF-8.
std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json describe(const trace::Condition& condition, const std::vector<analysis::OpenCall>& open_calls) {
  return {{"program", condition.program},
          {"ranks", condition.ranks.size()},
          {"complete", condition.flaws().empty()},
          {"running", condition.is_running},
          {"lost_events", condition.lost_events()},
          {"lost", table(condition.lost,
                         [](const auto& entry) -> Json {
                           return {
                               {"rank", entry.first.first}, {"thread", entry.first.second}, {"events", entry.second}};
                         })},
          {"flaws", condition.flaws()},
          {"notes", condition.notes},
          {"transport", condition.transport},
          {"events", condition.events},
          {"seconds", to_seconds(condition.end)},
          {"open_calls", table(open_calls, [](const analysis::OpenCall& call) -> Json {
             return {{"rank", call.thread.rank},
                     {"thread", call.thread.thread},
                     {"name", call.name},
                     {"site", call.site.full()},
                     {"seconds", to_seconds(call.duration)}};
           })}};
}

void add_profile(const Report& report, Json& json) {
  std::map<std::pair<int, std::string_view>, std::pair<std::uint64_t, trace::Time>> calls;
  std::vector<analysis::Profile::Row> rows = report.profile;
  std::ranges::stable_sort(rows, {}, &analysis::Profile::Row::rank);
  json["calls"] = json["call_sites"] = json["constructs"] = Json::array();
  for (const auto& row : rows) {
    json[row.source == Source::openmp ? "constructs" : "call_sites"].push_back({{"rank", row.rank},
                                                                                {"name", row.name},
                                                                                {"site", report.site(row.site).full()},
                                                                                {"count", row.count},
                                                                                {"seconds", to_seconds(row.time)}});
    if (row.source == Source::openmp) continue;
    auto& [count, time] = calls[{row.rank, row.name}];
    count += row.count;
    time += row.time;
  }
  json["calls"] = table(calls, [](const auto& entry) -> Json {
    const auto& [key, total] = entry;
    return {{"rank", key.first}, {"name", key.second}, {"count", total.first}, {"seconds", to_seconds(total.second)}};
  });
  json["openmp"] = table(report.openmp, [](const auto& entry) -> Json {
    const auto& [rank, counts] = entry;
    return {{"rank", rank},
            {"parallel_regions", counts.parallel_regions},
            {"implicit_tasks", counts.implicit_tasks},
            {"explicit_tasks", counts.explicit_tasks}};
  });
}

void add_messages(const Report& report, Json& json) {
  const analysis::Volumes& volumes = report.volumes;
  json["messages"] = table(volumes.messages, [](const auto& entry) -> Json {
    const auto& [ranks, amount] = entry;
    return {{"from", ranks.first}, {"to", ranks.second}, {"count", amount.count}, {"bytes", amount.received}};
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

}  // namespace

std::string report_json(const Report& report) {
  Json json = describe(report.condition, report.open_calls);
  add_profile(report, json);
  add_messages(report, json);
  add_other_traffic(report, json);
  return dump(json);
}

std::string where_json(const analysis::Whereabouts& whereabouts) {
  Json json = describe(whereabouts.condition, whereabouts.open_calls);
  json["deadlock"] = whereabouts.deadlock.ranks;
  json["clues"] = whereabouts.clues;
  json["places"] = table(whereabouts.places, [](const auto& place) -> Json {
    return {{"ranks", place.ranks},
            {"thread", place.thread ? Json(*place.thread) : Json()},
            {"what", place.what},
            {"seconds", place.duration ? Json(to_seconds(*place.duration)) : Json()}};
  });
  return dump(json);
}

}  // namespace hpctrace::views
