#include "output/html/stretch.hpp"

#include "trace/matching/operation.hpp"

namespace hpctrace::output::html {

std::optional<Message> Message::of(const trace::Operation& send, const trace::Operation& receive) {
  const trace::Call& sent = send.posted;
  const trace::Call& taken = receive.completed;
  if (sent.type == nullptr || taken.type == nullptr || taken.exit == trace::never) return std::nullopt;
  const Time received = std::max(taken.enter, taken.exit - Time(1));
  const bool is_posted_apart = receive.posted.type != nullptr && receive.posted.enter != taken.enter;
  return Message{.from = {send.rank, sent.thread},
                 .to = {receive.rank, taken.thread},
                 .sent = sent.enter,
                 .received = received,
                 .completed = send.completed.type != nullptr ? send.completed.enter : sent.enter,
                 .posted = is_posted_apart ? receive.posted.enter : received,
                 .bytes = receive.received_bytes,
                 .tag = receive.tag};
}

Time Track::slice_grain() const {
  Time grain{};
  for (const Series<Slice>& level : levels) grain = std::max(grain, level.grain());
  return grain;
}

void Occurrences::add(const Occurrences& more) {
  const bool is_empty = last_begin == Time::min();
  if (is_empty || more.first.place() < first.place()) first = more.first;
  if (is_empty || more.longest.slice.length() > longest.slice.length()) longest = more.longest;
  last_begin = std::max(last_begin, more.last_begin);
}

void Stretch::add(const Instance& instance) {
  if (instance.slice.end < begin || instance.slice.begin > end) return;
  Track* own = track(instance.thread);
  if (own == nullptr) return;
  add_slice(*own, instance.level, instance.slice);
  occurrences[instance.slice.label].add({instance, instance, instance.slice.begin});
}

void Stretch::add(ThreadId thread, const Bin& bin) {
  if (bin.end <= begin || bin.begin >= end) return;
  if (Track* own = track(thread)) own->bins.add(bin, limits_.bins);
}

void Stretch::add(ThreadId thread, const Sample& sample) {
  if (sample.time < begin || sample.time > end) return;
  if (Track* own = track(thread)) own->samples.add(sample, limits_.samples);
}

void Stretch::add(CounterId counter, const Point& point) {
  if (point.time > end || limits_.points == 0) return;
  if (!counters.contains(counter)) {
    std::size_t& count = counters_by_kind_[counter.is_sampled ? 1 : 0];
    if (count / (counter.is_sampled ? 4 : 1) >= limits_.counters) {
      lacks_counters = true;
      return;
    }
    ++count;
  }
  Series<Point>& points = counters[counter];
  // Of the earlier values, only the last one holds in the stretch.
  if (point.time <= begin) points = {};
  points.add(point, limits_.points);
}

void Stretch::add(const Message& message) {
  if (message.last() >= begin && message.first() <= end) messages.add(message);
}

void Stretch::add(const Stretch& later) {
  for (const auto& [thread, from] : later.tracks) {
    Track* own = track(thread);
    if (own == nullptr) continue;
    own->levels.resize(std::max(own->levels.size(), from.levels.size()));
    for (std::size_t level = 0; level < from.levels.size(); ++level) {
      own->levels[level].inherit(from.levels[level].grain());
      for (const Slice& slice : from.levels[level].items()) {
        if (slice.end >= begin && slice.begin <= end) add_slice(*own, level, slice);
      }
    }
    own->bins.inherit(from.bins.grain());
    for (const Bin& bin : from.bins.items()) {
      if (bin.end > begin && bin.begin < end) own->bins.add(bin, limits_.bins);
    }
    own->samples.inherit(from.samples.grain());
    for (const Sample& sample : from.samples.items()) add(thread, sample);
  }
  for (const auto& [counter, points] : later.counters) {
    for (const Point& point : points.items()) add(counter, point);
    if (const auto own = counters.find(counter); own != counters.end()) own->second.inherit(points.grain());
  }
  for (const auto& [label, found] : later.occurrences) occurrences[label].add(found);
}

void Stretch::add_earlier_slices(const Stretch& later) {
  for (const auto& [thread, from] : later.tracks) {
    for (std::uint32_t level = 0; level < from.levels.size(); ++level) {
      const std::vector<Slice>& slices = from.levels[level].items();
      if (!slices.empty() && slices.front().begin < later.begin) add({thread, level, slices.front()});
    }
  }
}

bool Stretch::has_all() const {
  const auto is_whole = [](const auto& entry) {
    return entry.second.slice_grain() == Time{} && entry.second.samples.grain() == Time{};
  };
  return messages.has_all() && std::ranges::all_of(tracks, is_whole) &&
         std::ranges::all_of(counters, [](const auto& entry) { return entry.second.grain() == Time{}; });
}

Track* Stretch::track(ThreadId thread) {
  if (const auto found = tracks.find(thread); found != tracks.end()) [[likely]]
    return &found->second;
  if (thread < limits_.first_thread || thread > limits_.last_thread) return nullptr;
  if (tracks.size() < limits_.tracks) return &tracks[thread];
  lacks_threads = true;
  return nullptr;
}

void Stretch::add_slice(Track& track, std::size_t level, const Slice& slice) const {
  // A recursion can have thousands of levels.
  constexpr std::size_t full_levels = 4;
  if (level >= track.levels.size()) track.levels.resize(level + 1);
  track.levels[level].add(slice, level < full_levels ? limits_.slices : limits_.slices / (level + 1 - full_levels));
}

}  // namespace hpctrace::output::html
