#include "trace/packed/rank_writer.hpp"

#include "trace/packed/bytes.hpp"

namespace hpctrace::packed {
namespace {

constexpr std::size_t fan_out = 8;

}  // namespace

Blocking Blocking::for_trace(std::uint64_t events, std::size_t ranks) {
  constexpr std::uint64_t read_in_no_time = std::uint64_t{1} << 21;
  constexpr std::uint64_t fewest = 2048;
  constexpr std::uint64_t held_while_reading = std::uint64_t{1} << 26;
  const std::uint64_t at_one_edge = std::clamp(events / 256, read_in_no_time / 4, held_while_reading);
  return {std::clamp<std::uint64_t>(at_one_edge / std::max<std::size_t>(ranks, 1), fewest, most_events),
          events >= read_in_no_time};
}

void RankWriter::add(const trace::Event& event) {
  encoder_.add(event);
  if (encoder_.size() == blocking_.events || encoder_.is_full()) [[unlikely]]
    end_block();
}

void RankWriter::end_block() {
  Stretch stretch{0, events_, encoder_.size(), encoder_.first_time(), encoder_.last_time()};
  events_ = stretch.end_event();
  const Encoded block{encoder_.finish(), stretch.first_time};
  index_.push_back(file_.append(rank_, stretch, block.bytes));
  if (!blocking_.has_digests) return;

  const Past before = past_;
  Encoder digest(types_);
  const LongestWait wait = thin({&block, 1}, types_, past_, digest);
  if (wait.length > trace::Time{}) longest_waits_.note(wait.earliest_begin, stretch.last_time, wait.length);
  stretch.level = 1;
  add_digest(stretch, digest, before);
}

void RankWriter::add_digest(Stretch stretch, Encoder& digest, const Past& before) {
  if (groups_.size() < stretch.level) groups_.resize(stretch.level);
  Group& group = groups_[stretch.level - 1];
  join(group, stretch, before);
  const std::size_t events = digest.size();
  if (digest.is_full()) {
    group.is_whole = false;
  } else {
    // A digest's times count from its own first event, which its stretch does not tell.
    std::string content;
    if (events > 0) {
      const trace::Time first_time = digest.first_time();
      put_number(content, bits_of(first_time - stretch.first_time));
      content += group.digests.emplace_back(Encoded{digest.finish(), first_time}).bytes;
    }
    if (events <= stretch.events / 4) index_.push_back(file_.append(rank_, stretch, content));
  }
  if (group.members == fan_out) end_group(stretch.level);
}

void RankWriter::join(Group& group, const Stretch& stretch, const Past& before) {
  if (group.members++ == 0) {
    group.stretch = stretch;
    group.stretch.level = stretch.level + 1;
    group.before = before;
  }
  group.stretch.events = stretch.end_event() - group.stretch.first_event;
  group.stretch.last_time = stretch.last_time;
}

void RankWriter::end_group(std::size_t level) {
  const Group group = std::exchange(groups_[level - 1], {});
  if (group.is_whole) {
    Past past = group.before;
    Encoder digest(types_);
    thin(group.digests, types_, past, digest);
    return add_digest(group.stretch, digest, group.before);
  }
  if (groups_.size() == level) groups_.emplace_back();
  join(groups_[level], group.stretch, group.before);
  groups_[level].is_whole = false;
  if (groups_[level].members == fan_out) end_group(level + 1);
}

Contents RankWriter::finish() {
  if (encoder_.size() > 0) end_block();
  for (std::size_t level = 1; level <= groups_.size(); ++level) {
    if (groups_[level - 1].members > 1) end_group(level);
  }
  const Stretch all{.level = Stretch::index_level, .events = events_};
  Contents contents;
  contents.ranks[rank_] = {.events = events_, .index = file_.append(rank_, all, store_index(index_)).offset};
  contents.longest_waits = std::move(longest_waits_);
  contents.types = std::move(types_);
  return contents;
}

}  // namespace hpctrace::packed
