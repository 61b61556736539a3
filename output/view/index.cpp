#include "output/view/index.hpp"

#include "output/view/read_exactly.hpp"
#include "trace/workers/pack_buffer.hpp"

namespace hpctrace::output::view {

void TileTree::walk(const std::function<bool(const Tile&, bool)>& look, std::size_t tier, std::size_t number) const {
  if (!look(tiers[tier][number], tier == 0) || tier == 0) return;
  const std::size_t end = std::min((number + 1) * fan_out, tiers[tier - 1].size());
  for (std::size_t part = number * fan_out; part < end; ++part) walk(look, tier - 1, part);
}

std::span<const Tile> TileTree::leaves(Time from, Time to) const {
  const auto first = std::ranges::upper_bound(tiers.front(), from, {}, &Tile::end);
  return {first, std::ranges::upper_bound(first, tiers.front().end(), to, {}, &Tile::begin)};
}

Index::Index(trace::Trace& opened, const IndexPlace& place) : trace(opened) {
  const std::string name = "timeline";
  trace::PackBuffer directory;
  file = BlockFile::open(place, name, directory.bytes());
  if (!file) {
    file = BlockFile::create(place, name);
    build_index(opened, *this);
    file->finish(trace::PackBuffer::of(*this).release());
    return;
  }
  std::apply([&]<class... Parts>(Parts&... parts) { ((parts = directory.take<Parts>()), ...); }, members(*this));
  labels.restore(outline.labels);
}

void Index::draw_events(std::span<const Tile> leaves, Stretch& stretch) const {
  const int rank = leaves.front().rank;
  Labels::Finder finder(labels);
  Drawing drawing(rank, finder, leaves.front().load_start(*file));
  drawing.draw_on({&stretch});
  read_exactly(trace, rank, leaves.front().begin, leaves.back().end,
               [&](const trace::Event& event) { drawing.add(event); });
  if (leaves.back().end > integrity.end) return drawing.finish(integrity.end);
  drawing.advance(leaves.back().end);
}

}  // namespace hpctrace::output::view
