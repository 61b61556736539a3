#include "analysis/mpi/matching.hpp"
#include "core/support/progress.hpp"
#include "output/view/index.hpp"

namespace hpctrace::output::view {
namespace {

// Few enough that a dozen for each rank on a screen can be read again at every zoom.
std::uint64_t events_in_leaf(std::size_t threads) { return 8192 + 1024 * threads; }

// Where many threads share a leaf's events, each gets fewer steps, so that the index stays a fraction of the trace.
Stretch::Limits tile_limits(std::size_t threads, std::size_t tier) {
  constexpr std::size_t most = 128;
  const std::size_t in_leaf = std::max<std::size_t>(most / std::max<std::size_t>(threads, 1), 32);
  const std::size_t steps = std::min(in_leaf << std::min<std::size_t>(tier, 2), most);
  return {.slices = steps, .bins = steps, .samples = steps, .points = steps};
}

class RankIndexer {
 public:
  RankIndexer(int rank, Labels::Finder& labels, const trace::Integrity& known, BlockFile& file)
      : rank_(rank), file_(file), drawing_(rank, labels, known) {
    tree_.tiers.emplace_back();
    begin_leaf(Time{}, drawing_.state());
  }

  void add(const trace::Event& event) {
    // Events of one moment stay together, so that times tell which leaf an event is in.
    if (events_ >= wanted_events_ && event.time > latest_) [[unlikely]] {
      Drawing::State state = drawing_.advance(event.time);
      end_leaf(event.time);
      begin_leaf(event.time, std::move(state));
    }
    ++events_;
    latest_ = std::max(latest_, event.time);
    drawing_.add(event);
  }

  void finish(Time end, Index& index, std::mutex& lock) {
    drawing_.finish(end);
    end_leaf(std::max(end, latest_) + Time(1));
    while (tree_.tiers.back().size() > 1) add_tier();
    const std::lock_guard guard(lock);
    std::ranges::copy(drawing_.rows(), back_inserter(index.outline.rows));
    for (const auto& [counter, value] : drawing_.state().counters) index.outline.counters.push_back(counter);
    index.outline.heat[rank_] = std::move(heat_);
    index.trees[rank_] = std::move(tree_);
  }

 private:
  void begin_leaf(Time begin, Drawing::State state) {
    start_ = std::move(state);
    events_ = 0;
    wanted_events_ = events_in_leaf(start_.threads.size());
    drawing_.draw_on({&leaf_.emplace(begin, trace::never, tile_limits(start_.threads.size(), 0))}, &heat_);
  }

  void end_leaf(Time end) {
    leaf_->end = end;
    tree_.tiers.front().push_back(Tile::store(*leaf_, rank_, &start_, file_));
    tree_.tiers.front().back().events = events_;
    leaf_.reset();
  }

  void add_tier() {
    const std::span<const Tile> below = tree_.tiers.back();
    std::vector<Tile> tier;
    for (std::size_t first = 0; first < below.size(); first += TileTree::fan_out) {
      const auto parts = below.subspan(first, std::min(TileTree::fan_out, below.size() - first));
      Stretch sum(parts.front().begin, parts.back().end, tile_limits(parts.front().threads, tree_.tiers.size()));
      for (const Tile& part : parts) sum.add(part.load(file_));
      tier.push_back(Tile::store(sum, rank_, nullptr, file_));
    }
    tree_.tiers.push_back(std::move(tier));
  }

  int rank_;
  BlockFile& file_;
  Drawing drawing_;
  HeatRow heat_;
  TileTree tree_;
  std::optional<Stretch> leaf_;
  Drawing::State start_;
  std::uint64_t events_ = 0;
  std::uint64_t wanted_events_ = 0;
  Time latest_{};
};

class Indexer final : public analysis::Analysis, trace::TrafficListener {
 public:
  explicit Indexer(analysis::Pass& pass) : pass_(pass) { pass.need<analysis::Matching>().listen(*this); }

  // `lock` guards the index, which all workers fill.
  void write_to(Index& index, std::mutex& lock) {
    index_ = &index;
    lock_ = &lock;
    labels_.emplace(index.labels);
    messages_.emplace(*index.file);
  }

  [[nodiscard]] bool takes(const trace::Type& /*type*/) const override { return true; }
  void add(const trace::Event& event) override {
    std::optional<RankIndexer>& rank = ranks_[event.rank];
    if (!rank) [[unlikely]]
      rank.emplace(event.rank, *labels_, index_->integrity, *index_->file);
    rank->add(event);
  }

  void finish() override {
    const trace::Integrity& integrity = pass_.overview.integrity;
    for (auto& [number, rank] : ranks_) {
      if (!integrity.left_out_ranks.contains(number)) rank->finish(integrity.end, *index_, *lock_);
      rank.reset();
    }
    const std::vector<LinkBlock> blocks = messages_->finish();
    const std::lock_guard guard(*lock_);
    std::ranges::copy(blocks, back_inserter(index_->messages));
  }

 private:
  void on_message(const trace::Operation& send, const trace::Operation& receive, bool /*is_ordered*/) override {
    if (const auto message = Message::of(send, receive)) messages_->add(*message);
  }

  analysis::Pass& pass_;
  Index* index_ = nullptr;
  std::mutex* lock_ = nullptr;
  std::optional<Labels::Finder> labels_;
  std::optional<LinkWriter> messages_;
  trace::ByRank<std::optional<RankIndexer>> ranks_;
};

}  // namespace

void build_index(trace::Trace& trace, Index& index) {
  const Progress progress("indexing", trace::events_of(trace));
  const analysis::Selection everything;
  const analysis::Tuning tuning;
  trace::Alone alone;
  std::mutex lock;
  trace::Integrity found;
  index.integrity = trace.known_integrity();
  share_work(trace, trace.rank_sizes(), alone, 0, [&](const trace::WorkShare& work) {
    analysis::Pass pass(work, everything, tuning);
    pass.need<Indexer>().write_to(index, lock);
    pass.run();
    if (work.workers.is_root()) found = std::move(pass.overview.integrity);
  });
  index.integrity = std::move(found);
  index.outline.end = index.integrity.end;
  index.outline.labels = index.labels.all();
  index.outline.lacks_names = index.labels.has_overflowed();
  std::ranges::sort(index.outline.rows, {}, &Row::thread);
  std::ranges::sort(index.outline.counters);
}

}  // namespace hpctrace::output::view
