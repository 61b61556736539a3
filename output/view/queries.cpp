#include "output/view/queries.hpp"

#include "trace/workers/threads.hpp"

namespace hpctrace::output::view {
namespace {

// What one picture may cost: about 50 ms of one core for each.
constexpr std::uint64_t most_events_read = 600'000;
constexpr std::size_t most_message_blocks = 400;
constexpr std::size_t most_messages = 2000;
constexpr std::size_t most_slices = 20'000;

Stretch::Limits limits_for(const Index& index, const Viewport& viewport) {
  const auto first = std::ranges::lower_bound(index.outline.rows, viewport.first, {}, &Row::thread);
  const auto end = std::ranges::upper_bound(index.outline.rows, viewport.last, {}, &Row::thread);
  const std::size_t threads = std::max<std::ptrdiff_t>(end - first, 1);
  return {.slices = std::max(viewport.columns, most_slices / threads),
          .bins = viewport.columns * (threads > 8 ? 1 : 2),
          .samples = viewport.columns,
          .points = viewport.columns,
          .messages = most_messages,
          .first_thread = viewport.first,
          .last_thread = viewport.last};
}

// `grain` is how coarse the strips may be. At 0, it gives all that the trace has.
void draw_rank(const Index& index, const TileTree& tree, Time grain, Stretch& stretch) {
  const std::span<const Tile> leaves = tree.leaves(stretch.begin, stretch.end);
  const bool reads_events = grain == Time{} && !std::ranges::all_of(leaves, &Tile::has_all);
  if (reads_events) index.draw_events(leaves, stretch);
  tree.walk([&](const Tile& tile, bool is_leaf) {
    if (tile.end <= stretch.begin) return false;
    if (tile.begin > stretch.end) {
      if (tile.earliest <= stretch.end) stretch.add_earlier_slices(tile.load(*index.file));
      return false;
    }
    if (!is_leaf && (grain == Time{} || tile.grain > grain)) return true;
    if (!reads_events) stretch.add(tile.load(*index.file));
    return false;
  });
}

bool can_read_events(std::span<const TileTree* const> trees, const Viewport& viewport) {
  std::uint64_t events = 0;
  std::size_t most_leaves = 0;
  for (const TileTree* tree : trees) {
    const std::span<const Tile> leaves = tree->leaves(viewport.from, viewport.to);
    for (const Tile& leaf : leaves) events += leaf.events;
    most_leaves = std::max(most_leaves, leaves.size());
  }
  // No zoom gets below two leaves, and every slice must be within reach.
  return events <= most_events_read || most_leaves <= 2;
}

// The first match after a place, in one rank.
class NextSearch {
 public:
  NextSearch(const Index& index, const std::set<LabelId>& labels, decltype(SearchStart::place) after)
      : index_(index), labels_(labels), after_(std::move(after)) {}

  // Returns whether the tile's parts have to be looked at.
  bool look(const Tile& tile, bool is_leaf) {
    const Time since = std::get<Time>(after_);
    if (tile.end <= since || (best && tile.earliest > best->slice.begin)) return false;
    bool has_more = false;
    for (const auto& [label, found] : tile.load_occurrences(*index_.file)) {
      if (!labels_.contains(static_cast<LabelId>(label)) || found.last_begin < since) continue;
      if (!offer(found.first)) has_more = true;
    }
    if (has_more && is_leaf) look_at_events(tile);
    return has_more;
  }

  std::optional<Instance> best;

 private:
  bool offer(const Instance& instance) {
    if (instance.place() <= after_) return false;
    if (!best || instance.place() < best->place()) best = instance;
    return true;
  }

  void look_at_events(const Tile& leaf) {
    Stretch all(leaf.begin, leaf.end, {.slices = SIZE_MAX, .bins = 2, .samples = 2});
    index_.draw_events({&leaf, 1}, all);
    for (const auto& [thread, track] : all.tracks) {
      for (std::uint32_t level = 0; level < track.levels.size(); ++level) {
        for (const Slice& slice : track.levels[level].items()) {
          if (labels_.contains(slice.label)) offer({thread, level, slice});
        }
      }
    }
  }

  const Index& index_;
  const std::set<LabelId>& labels_;
  decltype(SearchStart::place) after_;
};

}  // namespace

Stretch draw(const Index& index, const Viewport& viewport) {
  constexpr std::size_t most_threads = 8;
  std::vector<const TileTree*> trees;
  for (auto at = index.trees.lower_bound(viewport.first.rank);
       at != index.trees.end() && at->first <= viewport.last.rank; ++at)
    trees.push_back(&at->second);
  const Time pixel = (viewport.to - viewport.from) / static_cast<std::int64_t>(viewport.columns);
  const Time grain = can_read_events(trees, viewport) ? Time{} : 4 * pixel + Time(1);

  Stretch whole(viewport.from, viewport.to, limits_for(index, viewport));
  std::vector<Stretch> parts(trees.size(), whole);
  trace::Alone alone;
  const std::size_t threads = std::clamp<std::size_t>(trees.size(), 1, std::min(threads_for(alone), most_threads));
  on_threads(alone, threads, [&](trace::Workers& workers) {
    for (std::size_t at = workers.index(); at < trees.size(); at += workers.size())
      draw_rank(index, *trees[at], grain, parts[at]);
  });
  for (Stretch& part : parts) {
    whole.tracks.merge(part.tracks);
    whole.counters.merge(part.counters);
  }

  const LinkQuery query{viewport.first.rank, viewport.last.rank, viewport.from, viewport.to, true, most_message_blocks};
  whole.lacks_messages =
      !find_links(*index.file, index.messages, query, [&](const Message& message) { whole.add(message); });
  whole.messages.prune();
  return whole;
}

std::optional<Instance> find_longest(const Index& index, const std::set<LabelId>& labels) {
  std::optional<Instance> best;
  for (const auto& [rank, tree] : index.trees) {
    for (const auto& [label, found] : tree.root().load_occurrences(*index.file)) {
      const bool is_longer = !best || found.longest.slice.length() > best->slice.length();
      if (is_longer && labels.contains(static_cast<LabelId>(label))) best = found.longest;
    }
  }
  return best;
}

std::optional<Instance> find_next(const Index& index, const std::set<LabelId>& labels, const SearchStart& after) {
  for (auto at = index.trees.lower_bound(after.rank); at != index.trees.end(); ++at) {
    NextSearch search(index, labels, at->first == after.rank ? after.place : decltype(after.place){Time::min(), 0, 0});
    at->second.walk([&](const Tile& tile, bool is_leaf) { return search.look(tile, is_leaf); });
    if (search.best) return search.best;
  }
  return std::nullopt;
}

}  // namespace hpctrace::output::view
