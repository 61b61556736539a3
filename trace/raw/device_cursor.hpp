// Turns a process's device log, which is late, unordered and on another clock, into slices on each stream's location.
#pragma once

#include <queue>

#include "trace/raw/stream_cursor.hpp"

namespace hpctrace::raw {

class DeviceCursor final : public trace::EventSource {
 public:
  // `locations` counts those of the rank's devices so far.
  DeviceCursor(ProcessReading& process, const Stream& log, std::uint32_t& locations);

  [[nodiscard]] trace::Time next_time() const override { return ends_.empty() ? trace::never : ends_.top().time; }
  void read_until(trace::Time limit, trace::EventSink& sink) override;

 private:
  // The kernels of one stream can overlap, as in a graph. Those get further lanes, since slices must nest.
  struct Lane {
    trace::Assembler::Thread* location = nullptr;
    std::string unsaid_name;
    std::uint64_t busy_until = 0;  // On the device's clock.
    trace::Time shown_until{};
  };
  // An activity, or later one end of its slice.
  struct Entry {
    trace::Time time;
    std::uint64_t order = 0;
    Scalars scalars{};
    Lane* lane = nullptr;
    const trace::Type* type = nullptr;

    bool operator>(const Entry& other) const { return std::tie(time, order) > std::tie(other.time, other.order); }
  };
  using Queue = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

  void survey(const Stream& log);
  template <class Visit>
  std::uint64_t decode(const Packet& packet, const Visit& visit);
  [[nodiscard]] trace::Time time_of(std::uint64_t on_device) const;
  void look_ahead();
  void place(Entry entry);
  Lane& lane_for(const gpu::activity_fields& activity);

  ProcessReading& process_;
  std::uint32_t& locations_;
  const trace::Type* enter_;
  const trace::Type* exit_;
  std::map<std::uint64_t, trace::Time> clock_;
  // By their earliest activity. A packet is read only when that is due, which keeps memory small.
  std::multimap<std::uint64_t, const Packet*> unread_;
  Queue activities_;
  Queue ends_;
  std::uint64_t order_ = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::deque<Lane>> lanes_;  // By device and stream.
};

}  // namespace hpctrace::raw
