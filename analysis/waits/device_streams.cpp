#include "analysis/waits/device_streams.hpp"

namespace hpctrace::analysis::waits {
namespace {

// What goes on this soon after an operation has ended is taken to have waited for it.
constexpr Time handover = std::chrono::microseconds(50);

}  // namespace

void DeviceStreams::add_launch(const Event& event) {
  constexpr std::size_t most_pending = 1 << 16;
  const std::uint32_t correlation =
      event.is(gpu::launch_enter) ? event.as<gpu::launch_enter>().correlation : event.as<gpu::sync_enter>().correlation;
  last_launcher_ = {event.rank, event.thread};
  launches_.insert_or_assign(launches_.end(), correlation, Moment{event.time, last_launcher_});
  if (launches_.size() > most_pending) launches_.erase(launches_.begin());
}

void DeviceStreams::add_operation(const Event& event) {
  Stream& stream = streams_[event.thread];
  end(stream, event.time);
  if (event.type->shape == Shape::enter) begin(stream, event);
}

void DeviceStreams::begin(Stream& stream, const Event& event) {
  const auto operation = event.as<gpu::operation_enter>();
  const auto launched = launches_.extract(operation.correlation);
  const Moment launch = launched ? launched.mapped() : Moment{};
  const ThreadId launcher = launched ? launch.thread : ThreadId{event.rank, last_launcher_.thread};
  if (stream.timeline == nullptr) {
    stream.timeline = &run_.add({event.rank, event.thread});
    stream.device = &run_.devices.try_emplace({event.rank, operation.device}, run_.pool).first->second;
    stream.timeline->is_helper = true;
    stream.timeline->origin = run_.find(launcher);
    stream.timeline->parent = stream.timeline->first_of_rank =
        stream.timeline->origin != nullptr ? launcher : stream.timeline->thread;
    stream.timeline->end = launched ? std::min(launch.time, event.time) : event.time;
  }
  Timeline& timeline = *stream.timeline;
  const Names names = names_.of_labelled(event);
  if (launched && launch.time <= timeline.end) run_.dependencies.push_back({timeline.thread, event.time, launch});
  if (event.time > timeline.end) {
    const bool follows_other_stream = last_end_.thread != timeline.thread && last_end_.time >= event.time - handover;
    const Moment release = follows_other_stream ? std::max(launch, last_end_) : launch;
    timeline.segments.push_back({std::exchange(timeline.end, event.time), names.before});
    timeline.add_wait(timeline.segments.size() - 1, until_fork, release);
  }
  stream.running = names.inside;
  if (stream.device->streams_at_work++ == 0) stream.device->busy.push_back({event.time, event.time, launcher});
}

void DeviceStreams::end(Stream& stream, Time time) {
  const ActivityId activity = std::exchange(stream.running, Activities::unrecorded);
  if (activity == Activities::unrecorded) return;
  Timeline& timeline = *stream.timeline;
  if (time > timeline.end) timeline.segments.push_back({std::exchange(timeline.end, time), activity});
  last_end_ = {time, timeline.thread};
  Device& device = *stream.device;
  --device.streams_at_work;
  device.busy.edit(device.busy.size() - 1).end = time;
}

// A call returns as soon as its work has ended. If it lasted long and none ended, the device's clock is late.
void DeviceStreams::add_wait(Timeline& host, std::size_t segment) {
  Moment release = last_end_;
  if (const Time begin = host.segments[segment].begin; release.time < begin && host.end - begin > handover) {
    Time since = trace::never;
    for (const auto& [number, stream] : streams_) {
      if (stream.running == Activities::unrecorded || stream.timeline->end >= since) continue;
      since = stream.timeline->end;
      release = {host.end, stream.timeline->thread};
    }
  } else if (const auto same = streams_.find(release.thread.thread); same != streams_.end()) {
    // Or the last of several in a row has not quite ended.
    const Stream& stream = same->second;
    if (stream.running != Activities::unrecorded && stream.timeline->end < host.end - handover) release.time = host.end;
  }
  host.add_wait(segment, WaitKind::device, release);
}

void DeviceStreams::finish(Time end_of_trace) {
  for (auto& [number, stream] : streams_) end(stream, end_of_trace);
}

}  // namespace hpctrace::analysis::waits
