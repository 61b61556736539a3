#include "trace/model/stored_integrity.hpp"

#include <nlohmann/json.hpp>

#include "core/support/file.hpp"

namespace hpctrace::trace {

nlohmann::json describe_integrity(const Integrity& integrity) {
  auto nodes = nlohmann::json::array();
  for (const NodeTiming& node : integrity.nodes) nodes.push_back(NodeTiming::members(node));
  return {{"nodes", nodes},
          {"properties", integrity.properties},
          {"unseen", integrity.unseen},
          {"statuses", integrity.statuses},
          {"transport", integrity.transport},
          {"program", integrity.program},
          {"origin", integrity.origin},
          {"end", integrity.end.count()},
          {"world_size", integrity.world_size},
          {"left_out_ranks", integrity.left_out_ranks},
          {"unfinished_ranks", integrity.unfinished_ranks},
          {"lost", integrity.lost},
          {"damage", integrity.damage},
          {"notes", integrity.notes}};
}

Integrity read_integrity(const nlohmann::json& description) {
  Integrity integrity;
  for (const nlohmann::json& node : description.at("nodes")) {
    integrity.nodes.push_back({node.at(0), node.at(1),
                               std::min(node.at(2).get<NodeTiming::Source>(), NodeTiming::wall_clock), node.at(3),
                               node.at(4), node.at(5)});
  }
  description.at("transport").get_to(integrity.transport);
  description.at("program").get_to(integrity.program);
  description.at("origin").get_to(integrity.origin);
  integrity.end = Time(description.at("end").get<std::int64_t>());
  description.at("world_size").get_to(integrity.world_size);
  description.at("left_out_ranks").get_to(integrity.left_out_ranks);
  description.at("unfinished_ranks").get_to(integrity.unfinished_ranks);
  description.at("lost").get_to(integrity.lost);
  description.at("damage").get_to(integrity.damage);
  description.at("notes").get_to(integrity.notes);
  integrity.properties = description.value("properties", integrity.properties);
  integrity.statuses = description.value("statuses", integrity.statuses);
  integrity.unseen = description.value("unseen", integrity.unseen);
  return integrity;
}

std::string save_integrity(const Integrity& integrity) {
  nlohmann::json description = describe_integrity(integrity);
  description["ranks"] = integrity.ranks;
  description["events"] = integrity.events;
  return description.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Integrity load_integrity(std::string_view text) {
  try {
    const auto description = nlohmann::json::parse(text);
    Integrity integrity = read_integrity(description);
    description.at("ranks").get_to(integrity.ranks);
    description.at("events").get_to(integrity.events);
    return integrity;
  } catch (const nlohmann::json::exception&) {
    throw Error("the trace's description of its run is damaged");
  }
}

}  // namespace hpctrace::trace
