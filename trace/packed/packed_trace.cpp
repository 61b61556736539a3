#include "trace/packed/packed_trace.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "trace/model/merge.hpp"
#include "trace/model/whole_rank_gap.hpp"
#include "trace/packed/decoder.hpp"

namespace hpctrace::packed {

using trace::Time;

// Goes through a rank's events by the largest steps that lie outside the window.
class PackedTrace::RankReader final : public trace::EventSource {
 public:
  RankReader(const PackedTrace& trace, int rank, std::size_t shortest_turn, trace::Integrity& integrity)
      : trace_(trace),
        rank_(rank),
        shortest_turn_(shortest_turn),
        integrity_(integrity),
        places_(trace.index_of(rank)),
        decoder_({trace.contents_.types, trace.catalog_.site_count(), trace.catalog_.paths().size()}, rank) {
    advance();
  }

  [[nodiscard]] Time next_time() const override { return gap_ != 0 ? gap_time_ : time_; }

  void read_until(Time limit, trace::EventSink& sink) override {
    for (std::size_t given = 0; given == 0 || next_time() < (given < shortest_turn_ ? trace::never : limit); ++given) {
      if (gap_ != 0) [[unlikely]] {
        send_gap(sink);
        continue;
      }
      sink.add(decoder_.event());
      advance();
    }
  }

 private:
  void advance() {
    if (decoder_.next()) [[likely]] {
      time_ = decoder_.event().time;
    } else {
      advance_to_next_block();
    }
  }

  [[gnu::noinline]] void advance_to_next_block() {
    do {
      if (decoder_.left() > 0) lose(is_digest_ ? 0 : decoder_.left());
      if (!open_next_block()) {
        skip_to(trace_.contents_.ranks.at(rank_).events);
        time_ = trace::never;
        return;
      }
    } while (!decoder_.next());
    time_ = decoder_.event().time;
  }

  bool open_next_block() {
    for (; !places_.empty(); places_ = places_.subspan(1)) {
      const BlockPlace& place = places_.front();
      const Stretch& stretch = place.stretch;
      is_digest_ = stretch.level > 0;
      if (stretch.first_event < next_event_ || (is_digest_ && trace_.is_needed(stretch))) continue;
      const auto block = trace_.block_at(rank_, place.offset);
      if (!block || block->header.stretch != stretch || !open(*block)) {
        if (!is_digest_ && !first_damage_) first_damage_ = place.offset;
        continue;
      }
      skip_to(stretch.first_event);
      next_event_ = stretch.end_event();
      integrity_.events += stretch.events;
      trace_.file_of(rank_).mapping.forget(place.offset, place.offset + block->header.size);
      places_ = places_.subspan(1);
      return true;
    }
    return false;
  }

  bool open(const Block& block) {
    Cursor content(block.content);
    const Time start(bits_of(block.header.stretch.first_time) + (is_digest_ ? content.number() : 0));
    return decoder_.open(content.rest(), std::max(start, time_)) || (is_digest_ && block.content.empty());
  }

  void skip_to(std::uint64_t event) {
    if (event <= next_event_) return;
    integrity_.events += event - next_event_;
    lose(event - std::exchange(next_event_, event));
  }

  void lose(std::uint64_t events) {
    if (gap_ == 0) gap_time_ = time_;
    gap_ += events;
    integrity_.events -= events;
    if (events > 0) integrity_.lost[{rank_, -1}] += events;
    const File& file = trace_.file_of(rank_);
    const std::string name = file.path.string();
    integrity_.damage.insert(!file.mapping             ? name + " is missing or empty"
                             : first_damage_           ? fmt::format("{} is broken at byte {}", name, *first_damage_)
                             : file.has_foreign_blocks ? name + " is from another run"
                                                       : name + " is cut short or broken");
    first_damage_.reset();
  }

  void send_gap(trace::EventSink& sink) {
    static constexpr std::array<std::string_view, max_variable_fields> blanks{};
    const Scalars scalars{std::exchange(gap_, 0)};
    for (const trace::Type* type : {trace_.gap_, trace_.gap_end_}) {
      sink.add({.type = type,
                .time = gap_time_,
                .rank = rank_,
                .depth = 1,
                .label = trace::whole_rank_gap,
                .context = {},
                .values = {scalars.data(), blanks.data()}});
    }
  }

  const PackedTrace& trace_;
  int rank_;
  std::size_t shortest_turn_;
  trace::Integrity& integrity_;
  std::span<const BlockPlace> places_;
  Decoder decoder_;
  bool is_digest_ = false;
  std::uint64_t next_event_ = 0;  // The first after the open block.
  Time time_{};
  std::uint64_t gap_ = 0;
  Time gap_time_{};
  std::optional<std::uint64_t> first_damage_;
};

PackedTrace::PackedTrace(fs::path folder, bool is_running)
    : folder_(std::move(folder)),
      contents_(load_contents(folder_ / "metadata", catalog_)),
      gap_(&catalog_.add_type(core::lost_enter)),
      gap_end_(&catalog_.add_type(core::lost_exit)) {
  contents_.integrity.is_running = is_running;
  for (const auto& [rank, place] : contents_.ranks) {
    files_[place.file];
    indexes_[rank];
  }
}

bool PackedTrace::lies_in(const fs::path& folder) {
  const auto starts_well = [&](const std::string& name, const auto& test) {
    std::error_code ignored;
    return fs::is_regular_file(folder / name, ignored) &&
           test(Mapping(try_open(folder / name, O_RDONLY), Mapping::Access::read).bytes());
  };
  return starts_well("metadata", is_packed_metadata) || starts_well(events_file_name(0), [](std::string_view bytes) {
           return find_block(bytes.substr(0, 4), 0) == 0;
         });
}

std::vector<std::pair<int, std::uint64_t>> PackedTrace::rank_sizes() const {
  std::vector<std::pair<int, std::uint64_t>> sizes;
  for (const auto& [rank, place] : contents_.ranks) sizes.emplace_back(rank, place.events);
  return sizes;
}

// A wait in the window may end long after it, and its cause lies before it began.
bool PackedTrace::narrow(Time from, Time to) {
  from = std::clamp(from, Time{}, latest_time);
  to = std::clamp(to, from, latest_time);
  const Time margin = std::max(std::min(to, contents_.integrity.end) - from, Time{}) / 16;
  from_ = from - 3 * contents_.longest_waits.at(from) - margin;
  to_ = to + 2 * contents_.longest_waits.at(to) + margin;
  if (from_ <= Time{} && to_ >= contents_.integrity.end) return false;
  const auto skips = [&](const BlockPlace& place) { return place.stretch.level > 0 && !is_needed(place.stretch); };
  return std::ranges::any_of(contents_.ranks,
                             [&](const auto& rank) { return std::ranges::any_of(index_of(rank.first), skips); });
}

trace::Integrity PackedTrace::read(trace::EventSink& sink) {
  trace::Integrity integrity = contents_.integrity;
  integrity.include(read_in_turns({integrity.ranks.begin(), integrity.ranks.end()}, 1, sink));
  return integrity;
}

trace::Integrity PackedTrace::read_ranks(const std::vector<int>& ranks, trace::EventSink& sink) {
  return read_in_turns(ranks, long_turn, sink);
}

trace::Integrity PackedTrace::read_in_turns(const std::vector<int>& ranks, std::size_t shortest_turn,
                                            trace::EventSink& sink) const {
  trace::Integrity found;
  trace::Merge all(rank_slack);
  for (const int rank : ranks) all.add(std::make_unique<RankReader>(*this, rank, shortest_turn, found));
  all.read_until(trace::never, sink);
  return found;
}

void PackedTrace::read_window(int rank, Time from, Time to, trace::EventSink& sink) const {
  if (!indexes_.contains(rank)) return;
  Decoder decoder({contents_.types, catalog_.site_count(), catalog_.paths().size()}, rank);
  for (const auto& [stretch, offset] : index_of(rank)) {
    if (stretch.level > 0 || stretch.last_time < from) continue;
    if (stretch.first_time >= to) return;
    const auto block = block_at(rank, offset);
    if (!block || !decoder.open(block->content, stretch.first_time)) continue;
    while (decoder.next() && decoder.event().time < to) {
      if (decoder.event().time >= from) sink.add(decoder.event());
    }
  }
}

PackedTrace::File& PackedTrace::file_of(int rank) const {
  const std::uint64_t number = contents_.ranks.at(rank).file;
  File& file = files_.at(number);
  std::call_once(file.opened, [&] {
    file.path = folder_ / events_file_name(number);
    errno = 0;
    file.mapping = Mapping(try_open(file.path, O_RDONLY), Mapping::Access::read);
    if (!file.mapping && errno == ENOMEM) {
      throw Error(fmt::format("cannot map {}: this process may map no more. Raise ulimit -v.", file.path.string()));
    }
  });
  return file;
}

std::optional<Block> PackedTrace::block_at(int rank, std::uint64_t offset) const {
  const std::string_view bytes = file_of(rank).mapping.bytes();
  const auto block = intact_block(bytes.substr(std::min<std::uint64_t>(offset, bytes.size())));
  return block && block->header.trace_id == contents_.trace_id && block->header.rank == rank ? block : std::nullopt;
}

const std::vector<BlockPlace>& PackedTrace::index_of(int rank) const {
  Index& index = indexes_.at(rank);
  std::call_once(index.loaded, [&] {
    const RankPlace& own = contents_.ranks.at(rank);
    const auto block = block_at(rank, own.part + own.index);
    if (auto places = block ? load_index(block->content) : std::nullopt) {
      index.places = std::move(*places);
      for (BlockPlace& place : index.places) place.offset += own.part;
    } else {
      File& file = file_of(rank);
      std::call_once(file.searched, [&] { search(file); });
      if (const auto found = file.found.find(rank); found != file.found.end()) index.places = found->second;
    }
    std::erase_if(index.places, [&](const BlockPlace& place) {
      const Stretch& stretch = place.stretch;
      return stretch.level >= Stretch::index_level || stretch.first_event >= own.events ||
             stretch.events > own.events - stretch.first_event;
    });
    std::ranges::sort(index.places, {}, [](const BlockPlace& place) {
      return std::pair(place.stretch.first_event, ~place.stretch.level);
    });
  });
  return index.places;
}

void PackedTrace::search(File& file) const {
  const std::string_view bytes = file.mapping.bytes();
  for (std::size_t at = 0; (at = find_block(bytes, at)) != std::string_view::npos;) {
    const auto block = intact_block(bytes.substr(at));
    if (block && block->header.trace_id != contents_.trace_id) {
      file.has_foreign_blocks = true;
    } else if (block) {
      file.found[block->header.rank].push_back({block->header.stretch, at});
    }
    at += block ? block->header.size : 1;
  }
  file.mapping.forget(0, bytes.size());
}

}  // namespace hpctrace::packed
