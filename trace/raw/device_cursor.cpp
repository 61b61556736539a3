#include "trace/raw/device_cursor.hpp"

#include <fmt/format.h>

#include <cmath>

namespace hpctrace::raw {

using trace::Time;

DeviceCursor::DeviceCursor(ProcessReading& process, const Stream& log, std::uint32_t& locations)
    : process_(process),
      locations_(locations),
      enter_(process.definitions.types.find(gpu::operation_enter)),
      exit_(process.definitions.types.find(gpu::operation_exit)) {
  survey(log);
  if (enter_ == nullptr || exit_ == nullptr || clock_.empty()) unread_.clear();
  look_ahead();
}

// Returns the number of records.
template <class Visit>
std::uint64_t DeviceCursor::decode(const Packet& packet, const Visit& visit) {
  RecordDecoder decoder;
  std::uint64_t records = 0;
  decoder.start_packet(packet.records(), packet.header().first_ticks);
  for (; decoder.next(process_.definitions.types); ++records) visit(*process_.definitions.types(decoder.id()), decoder);
  packet.forget();
  return records;
}

void DeviceCursor::survey(const Stream& log) {
  std::uint64_t records = 0;
  for (const auto& [sequence, packet] : log) {
    std::uint64_t earliest = UINT64_MAX;
    records += decode(packet, [&](const trace::Type& type, const RecordDecoder& record) {
      if (type.is(gpu::clock)) clock_[record.values().as<gpu::clock>().time] = process_.clock.time(record.ticks());
      if (type.is(gpu::activity)) earliest = std::min(earliest, record.values().as<gpu::activity>().begin);
    });
    if (earliest != UINT64_MAX) unread_.emplace(earliest, &packet);
    process_.bytes_read.fetch_add(packet.size(), std::memory_order_relaxed);
  }
  const PacketHeader last = log.rbegin()->second.header();
  if (records >= last.first_event + last.events) return;
  if ((last.flags & PacketHeader::flight_recorder) != 0) {
    process_.integrity.notes.emplace(trace::overwritten_note);
  } else {
    process_.integrity.damage.insert(fmt::format("rank {} lacks some of its devices' work", process_.definitions.rank));
  }
}

// Along the line between the readings on either side. Beyond them, both clocks are taken to run alike.
Time DeviceCursor::time_of(std::uint64_t on_device) const {
  const auto after = clock_.upper_bound(on_device);
  const auto from = after != clock_.begin() ? std::prev(after) : after;
  auto elapsed = static_cast<double>(static_cast<std::int64_t>(on_device - from->first));
  if (from != after && after != clock_.end())
    elapsed *=
        static_cast<double>((after->second - from->second).count()) / static_cast<double>(after->first - from->first);
  const auto longest = static_cast<double>(NodeClock::longest.count());
  return std::max(from->second + Time(std::llround(std::clamp(elapsed, -longest, longest))), process_.clock.start());
}

// Until nothing that is still to come could be earlier than the next end.
void DeviceCursor::look_ahead() {
  for (;;) {
    const Time unread = unread_.empty() ? trace::never : time_of(unread_.begin()->first);
    const Time unplaced = activities_.empty() ? trace::never : activities_.top().time;
    if (std::min(unread, unplaced) >= next_time()) return;
    if (unplaced < unread) {
      place(activities_.top());
      activities_.pop();
      continue;
    }
    decode(*unread_.extract(unread_.begin()).mapped(), [&](const trace::Type& type, const RecordDecoder& record) {
      if (!type.is(gpu::activity)) return;
      Entry entry{time_of(record.values().as<gpu::activity>().begin), ++order_};
      std::copy_n(record.values().scalars, type.scalar_count, entry.scalars.begin());
      activities_.push(entry);
    });
  }
}

// A runtime only estimates the device's clock. What seems to begin before its launch is moved, and keeps its length.
void DeviceCursor::place(Entry entry) {
  constexpr Time least_latency = std::chrono::microseconds(1);
  const auto activity = Values{entry.scalars.data()}.as<gpu::activity>();
  Lane& lane = lane_for(activity);
  const Time length = std::max(time_of(activity.end) - entry.time, Time{});
  if (activity.launched != 0) entry.time = std::max(entry.time, time_of(activity.launched) + least_latency);
  const Time begin = std::max(entry.time, lane.shown_until);
  lane.busy_until = activity.end;
  lane.shown_until = std::min(begin + length, 4 * NodeClock::longest);
  ends_.push({begin, ++order_, entry.scalars, &lane, enter_});
  ends_.push({lane.shown_until, ++order_, {activity.region}, &lane, exit_});
}

DeviceCursor::Lane& DeviceCursor::lane_for(const gpu::activity_fields& activity) {
  constexpr std::size_t most_lanes = 128;
  std::deque<Lane>& lanes = lanes_[{activity.device, activity.stream}];
  const auto free = std::ranges::find_if(lanes, [&](const Lane& lane) { return lane.busy_until <= activity.begin; });
  if (free != lanes.end()) return *free;
  if (lanes.size() == most_lanes) return *std::ranges::min_element(lanes, {}, &Lane::busy_until);
  std::string name = fmt::format("device {} stream {}", activity.device, activity.stream);
  if (!lanes.empty()) name += fmt::format(" ({})", lanes.size() + 1);
  const Location location{Location::Kind::device_stream, locations_++ % Location::last_id};
  return lanes.emplace_back(Lane{&process_.assembler.thread(location.number()), std::move(name)});
}

void DeviceCursor::read_until(Time limit, trace::EventSink& sink) {
  do {
    const Entry& next = ends_.top();
    Lane& lane = *next.lane;
    const std::array<std::string_view, max_variable_fields> texts{lane.unsaid_name};
    const Values values{next.scalars.data(), texts.data()};
    if (const trace::Type* naming =
            lane.unsaid_name.empty() ? nullptr : process_.definitions.types.find(user::thread_name))
      process_.assembler.add(*lane.location, *naming, next.time, values, sink);
    lane.unsaid_name.clear();
    process_.assembler.add(*lane.location, *next.type, next.time, values, sink);
    process_.integrity.end = std::max(process_.integrity.end, next.time);
    ends_.pop();
    look_ahead();
  } while (next_time() < limit);
}

}  // namespace hpctrace::raw
