// A process in a summary's raw data: its latest totals, and the packets that may not be in them.
#pragma once

#include <functional>

#include "collector/summary/fold.hpp"
#include "trace/model/catalog.hpp"
#include "trace/model/integrity.hpp"
#include "trace/raw/packet_index.hpp"

namespace hpctrace::summary {

struct RawProcess {
  // The type of one of its events in `catalog`. Null if the schema lacks it.
  const trace::Type* type_of(EventId id, trace::Catalog& catalog);
  // Those that `fold` has had.
  void for_each_definition(trace::Catalog& catalog, const std::function<void(const trace::Event&)>& visit);
  // The last moment at which it is known to have been there, or to have ended.
  [[nodiscard]] ClockSample last_seen() const;

  const NodeFolder& node;
  std::uint64_t id = 0;
  int launched_rank = 0;
  bool is_running = false;  // Its node.
  Ticks node_last_seen{};
  Fold fold;
  std::vector<Packet> packets;
  std::map<EventId, const trace::Type*> types{};
};

// One node after another. Damaged totals are named in `damage`, and their events count as lost.
void for_each_process(const TraceFolder& folder, std::set<std::string>& damage,
                      const std::function<void(RawProcess&)>& visit);

}  // namespace hpctrace::summary
