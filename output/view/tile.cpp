// In its block: the state at its start, the occurrences, the tracks and the counters. Times are differences.
#include "output/view/tile.hpp"

#include <bit>
#include <cmath>

#include "output/view/varints.hpp"
#include "trace/workers/pack_buffer.hpp"

namespace hpctrace::output::view {
namespace {

constexpr float whole_bin = 1000;  // A bin's times are stored in these parts of it.

Time start_of(const Slice& slice) { return slice.begin; }
Time start_of(const Bin& bin) { return bin.begin; }
Time start_of(const Sample& sample) { return sample.time; }
Time start_of(const Point& point) { return point.time; }

void put_item(VarintWriter& out, const Slice& slice) { out.put(slice.length(), slice.label, slice.path); }
void take_item(VarintReader& in, Time begin, Slice& slice) { slice = {begin, begin + in.time(), in.take(), in.take()}; }

void put_item(VarintWriter& out, const Bin& bin) {
  const float scale = whole_bin / static_cast<float>((bin.end - bin.begin).count());
  out.put(bin.end - bin.begin, bin.label, std::lround(bin.longest * scale));
  for (const float time : bin.time) out.put(std::lround(time * scale));
}
void take_item(VarintReader& in, Time begin, Bin& bin) {
  bin = {.begin = begin, .end = begin + in.time(), .label = in.take()};
  const float scale = static_cast<float>((bin.end - bin.begin).count()) / whole_bin;
  bin.longest = scale * in.take<float>();
  for (float& time : bin.time) time = scale * in.take<float>();
}

void put_item(VarintWriter& out, const Sample& sample) { out.put(sample.weight, sample.path, sample.is_blocked); }
void take_item(VarintReader& in, Time time, Sample& sample) { sample = {time, in.time(), in.take(), in.take<bool>()}; }

void put_item(VarintWriter& out, const Point& point) {
  for (const double value : {point.low, point.high, point.last}) out.put(std::bit_cast<std::int64_t>(value));
}
void take_item(VarintReader& in, Time time, Point& point) {
  point.time = time;
  for (double* value : {&point.low, &point.high, &point.last}) *value = std::bit_cast<double>(in.take<std::int64_t>());
}

template <class Item>
void put_series(VarintWriter& out, Time last, const Series<Item>& series) {
  out.put(series.grain(), series.items().size());
  for (const Item& item : series.items()) {
    out.put(start_of(item) - std::exchange(last, start_of(item)));
    put_item(out, item);
  }
}

template <class Item>
void take_series(VarintReader& in, Time last, Series<Item>& series) {
  series.inherit(in.time());
  for (std::uint32_t left = in.take(); left > 0; --left) {
    Item item;
    take_item(in, last += in.time(), item);
    series.add(item, SIZE_MAX);
  }
}

void put_occurrences(VarintWriter& out, const Stretch& stretch) {
  out.put(stretch.occurrences.size());
  for (const auto& [label, found] : stretch.occurrences) {
    for (const Instance& instance : {found.first, found.longest}) {
      out.put(instance.thread.thread, instance.level, instance.slice.begin - stretch.begin);
      put_item(out, instance.slice);
    }
    out.put(found.last_begin - stretch.begin);
  }
}

trace::NumberMap<Occurrences> take_occurrences(VarintReader& in, Time begin, int rank) {
  trace::NumberMap<Occurrences> all;
  for (std::uint32_t left = in.take(); left > 0; --left) {
    Occurrences found;
    for (Instance* instance : {&found.first, &found.longest}) {
      *instance = {{rank, in.take()}, in.take(), {}};
      take_item(in, begin + in.time(), instance->slice);
    }
    found.last_begin = begin + in.time();
    all[found.first.slice.label] = found;
  }
  return all;
}

}  // namespace

Tile Tile::store(const Stretch& stretch, int rank, const Drawing::State* start, BlockFile& file) {
  Tile tile{.begin = stretch.begin, .end = stretch.end, .earliest = stretch.begin, .block = {}};
  tile.threads = static_cast<std::uint32_t>(stretch.tracks.size());
  tile.rank = rank;
  tile.has_all = stretch.has_all();
  VarintWriter out;
  out.put(std::string_view(start != nullptr ? trace::PackBuffer::of(*start).release() : ""));
  put_occurrences(out, stretch);
  out.put(stretch.tracks.size());
  for (const auto& [thread, track] : stretch.tracks) {
    out.put(thread.thread, track.levels.size());
    for (const Series<Slice>& level : track.levels) {
      put_series(out, tile.begin, level);
      if (!level.items().empty()) tile.earliest = std::min(tile.earliest, level.items().front().begin);
    }
    put_series(out, tile.begin, track.bins);
    put_series(out, tile.begin, track.samples);
    tile.grain = std::max(tile.grain, track.bins.grain());
  }
  for (const auto& [counter, points] : stretch.counters) {
    out.put(counter.name, counter.is_sampled);
    put_series(out, tile.begin, points);
  }
  tile.block = file.add(out.bytes());
  return tile;
}

Stretch Tile::load(const BlockFile& file) const {
  VarintReader in(file.read(block));
  in.text();
  Stretch stretch(begin, end, {});
  stretch.occurrences = take_occurrences(in, begin, rank);
  for (std::uint32_t tracks = in.take(); tracks > 0; --tracks) {
    Track& track = stretch.tracks[{rank, in.take()}];
    for (std::uint32_t levels = in.take(); levels > 0; --levels) take_series(in, begin, track.levels.emplace_back());
    take_series(in, begin, track.bins);
    take_series(in, begin, track.samples);
  }
  while (in.has_more()) take_series(in, begin, stretch.counters[{rank, in.take(), in.take<bool>()}]);
  return stretch;
}

trace::NumberMap<Occurrences> Tile::load_occurrences(const BlockFile& file) const {
  VarintReader in(file.read(block));
  in.text();
  return take_occurrences(in, begin, rank);
}

Drawing::State Tile::load_start(const BlockFile& file) const {
  trace::PackBuffer buffer;
  buffer.bytes() = VarintReader(file.read(block)).text();
  return buffer.take<Drawing::State>();
}

}  // namespace hpctrace::output::view
