#include "trace/summary/raw_process.hpp"

#include <fmt/format.h>

#include "collector/summary/saved_totals.hpp"

namespace hpctrace::summary {

const trace::Type* RawProcess::type_of(EventId event, trace::Catalog& catalog) {
  const auto [entry, is_new] = types.try_emplace(event);
  if (const Form* form = is_new ? fold.forms(event) : nullptr)
    entry->second = &catalog.add_type("0 " + form->signature());
  return entry->second;
}

void RawProcess::for_each_definition(trace::Catalog& catalog, const std::function<void(const trace::Event&)>& visit) {
  fold.totals.definitions.for_each([&](EventId event, Ticks /*time*/, Values values) {
    trace::Event definition;
    definition.type = event != core::schema.id ? type_of(event, catalog) : nullptr;
    definition.values = values;
    if (definition.type != nullptr && definition.type->shape == Shape::instant) visit(definition);
  });
}

ClockSample RawProcess::last_seen() const {
  const auto [ticks, monotonic] = fold.totals.sealed;
  const Ticks seen = std::max(std::min(ticks, node_last_seen), fold.totals.started.first);
  if (seen >= ticks) return {ticks, monotonic};
  const double earlier = std::min(static_cast<double>(ticks - seen) * fold.totals.tick_length(), 1e18);
  return {seen, std::max<std::int64_t>(monotonic, 0) - static_cast<std::int64_t>(earlier)};
}

void for_each_process(const TraceFolder& folder, std::set<std::string>& damage,
                      const std::function<void(RawProcess&)>& visit) {
  for (const NodeFolder& node : folder.nodes()) {
    const raw::PacketIndex index(node);
    for (const auto& [id, streams] : index.processes()) {
      RawProcess process{node, id, 0, index.is_running(), index.last_seen(), {}, {}};
      std::vector<std::string_view> savings;
      std::pair<Ticks, std::int64_t> sealed;
      for (const auto& [thread, stream] : streams) {
        for (const auto& [sequence, packet] : stream) {
          const PacketHeader header = packet.header();
          process.launched_rank = header.stream.rank;
          sealed = std::max(sealed, {header.sealed_at.ticks, header.sealed_at.monotonic});
          thread == totals_stream ? savings.push_back(packet.bytes) : process.packets.push_back({packet.bytes});
        }
      }
      try {
        if (const auto saved = latest_saving(savings)) process.fold = Fold(*saved);
      } catch (const Error& error) {
        damage.insert(fmt::format("the totals of rank {} cannot be read, as {}", process.launched_rank, error.what()));
      }
      process.fold.totals.sealed = std::max(process.fold.totals.sealed, sealed);
      visit(process);
    }
  }
}

}  // namespace hpctrace::summary
