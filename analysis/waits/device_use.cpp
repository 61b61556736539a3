#include "analysis/waits/device_use.hpp"

namespace hpctrace::analysis::waits {
namespace {

struct DeviceRow {
  int rank;
  std::uint32_t device;
  Time busy;
  ActivityId activity;
  Time idle;
};

std::map<ActivityId, Time> host_while_idle(const Run& run, const Device& device, const Selection& selection) {
  std::map<ActivityId, Time> sums;
  for (std::size_t next = 0; next <= device.busy.size(); ++next) {
    const Time from = next > 0 ? selection.clip(device.busy[next - 1].end) : selection.from;
    const Time to = next < device.busy.size() ? selection.clip(device.busy[next].begin) : selection.to;
    const Timeline* host = run.find(device.busy[std::min(next, device.busy.size() - 1)].launcher);
    if (from >= to || host == nullptr) continue;
    for (Rewind piece(run, *host, to, Rewind::with_origin); piece->end > from; piece.step())
      sums[run.activities[piece->activity].plain] += piece->end - std::max(piece->begin, from);
  }
  return sums;
}

}  // namespace

std::vector<DeviceUse> device_use(const Run& run, const Selection& selection, trace::Workers& workers) {
  std::vector<DeviceRow> rows;
  for (const auto& [key, device] : run.devices) {
    if (!selection.has_rank(key.first)) continue;
    Time busy{};
    for (std::size_t at = 0; at < device.busy.size(); ++at)
      busy += selection.overlap(device.busy[at].begin, device.busy[at].end);
    rows.push_back({key.first, key.second, busy, Activities::unrecorded, {}});
    for (const auto& [activity, time] : host_while_idle(run, device, selection))
      rows.push_back({key.first, key.second, busy, activity, time});
  }
  rows = workers.gather_rows(std::move(rows));
  std::ranges::stable_sort(rows, {}, [](const DeviceRow& row) { return std::tuple(row.rank, row.device, -row.idle); });
  constexpr std::size_t most_activities = 16;
  std::vector<DeviceUse> devices;
  for (const DeviceRow& row : rows) {
    if (devices.empty() || devices.back().rank != row.rank || devices.back().device != row.device)
      devices.push_back({row.rank, row.device, row.busy, {}});
    if (row.idle > Time{} && devices.back().while_idle.size() < most_activities)
      devices.back().while_idle.push_back({run.activities[row.activity].activity, row.idle});
  }
  return devices;
}

}  // namespace hpctrace::analysis::waits
