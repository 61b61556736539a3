#include "collector/summary/totals.hpp"

#include <numeric>

#include "core/ring/ring.hpp"

namespace hpctrace::summary {

void Histogram::make_room(std::uint32_t bucket) {
  if (counts_.empty()) first_ = bucket;
  if (bucket < first_) counts_.insert(counts_.begin(), std::exchange(first_, bucket) - bucket, 0);
  counts_.resize(std::max<std::size_t>(counts_.size(), bucket - first_ + 1));
}

void Histogram::operator+=(const Histogram& more) {
  for (std::uint32_t i = 0; i < more.counts_.size(); ++i) {
    make_room(more.first_ + i);
    counts_[more.first_ + i - first_] += more.counts_[i];
  }
}

std::uint64_t Histogram::median() const {
  std::uint64_t shorter = std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0}) / 2;
  for (std::uint32_t i = 0; i < counts_.size(); shorter -= counts_[i++]) {
    if (counts_[i] <= shorter) continue;
    const std::uint32_t bucket = first_ + i;
    const std::uint32_t dropped = std::max(bucket / 4, 1U) - 1;
    return (std::uint64_t{bucket - 4 * dropped} << dropped) + (std::uint64_t{1} << dropped) / 2;
  }
  return 0;
}

void ThreadUse::operator+=(const ThreadUse& more) {
  for (const auto sum :
       {&ThreadUse::cpu, &ThreadUse::run_queue, &ThreadUse::blocked, &ThreadUse::work, &ThreadUse::work_run_queue,
        &ThreadUse::io_blocked, &ThreadUse::samples, &ThreadUse::missed_samples})
    this->*sum += more.*sum;
  if (allowed_cpus.empty()) allowed_cpus = more.allowed_cpus;
  cpus.insert(more.cpus.begin(), more.cpus.end());
  for (const auto& [name, increase] : more.counters) counters[name] += increase;
}

Parts Thread::parts_at(Ticks time) const {
  Parts until_then = parts;
  if (!has_stopped && time > last) until_then.at(index_of(part())) += time - last;
  if (time < polls.until && time >= polls.since) {
    const double to_come = static_cast<double>(polls.until - time) / static_cast<double>(polls.until - polls.since);
    const auto early = static_cast<std::uint64_t>(to_come * static_cast<double>(polls.in_mpi >> 1)) * 2;
    until_then[index_of(Part::mpi)] -= early;
    until_then[index_of(Part::work)] += early;
  }
  return until_then;
}

bool Thread::was_in_mpi(Ticks time) const {
  const Slice& left = slices[depth + 1];
  return (part() == Part::mpi && slices[depth].since <= time) ||
         (left.part == Part::mpi && left.since <= time && time <= last);
}

void Course::add(const Sums& point) {
  points.push_back(point);
  if (points.size() < most_points) return;
  for (std::size_t i = 0; i < most_points / 2; ++i) {
    const std::uint64_t resident = std::max(points[2 * i].resident_bytes, points[2 * i + 1].resident_bytes);
    points[i] = points[2 * i + 1];
    points[i].resident_bytes = resident;
  }
  points.resize(most_points / 2);
  step *= 2;
}

bool Totals::has_ended(std::uint32_t stream) const {
  const auto after = ended_streams.upper_bound(stream);
  return after != ended_streams.begin() && std::prev(after)->second >= stream;
}

// By their count: a kill may fall between numbering a thread and opening its stream.
bool Totals::has_all_ends() const {
  std::uint64_t ended_threads = 0;
  for (const auto& [first, last] : ended_streams) {
    if (first < further_stream) ended_threads += std::min(last, further_stream - 1) - first + 1;
  }
  if (has_ended(device_log)) --ended_threads;
  return ended_threads >= threads_opened && streams.empty() && has_ended(definitions_thread);
}

double Totals::tick_length() const {
  const double length = (static_cast<double>(sealed.second) - static_cast<double>(started.second)) /
                        static_cast<double>(std::max<std::uint64_t>(sealed.first - started.first, 1));
  return length > 0 && length < 1000 ? length : 1;
}

void Totals::end_stream(std::uint32_t stream) {
  streams.erase(stream);
  numbered.erase(stream);
  if (has_ended(stream)) return;
  std::uint32_t last = stream;
  if (const auto next = ended_streams.find(stream + 1); next != ended_streams.end() && stream != UINT32_MAX)
    last = ended_streams.extract(next).mapped();
  if (stream != 0 && has_ended(stream - 1)) {
    std::prev(ended_streams.upper_bound(stream))->second = last;
  } else {
    ended_streams[stream] = last;
  }
}

Sums Totals::sums_at(Ticks time) const {
  Sums sums = usage;
  for (const auto& [number, thread] : threads) {
    if (!thread.is_seen || (thread.is_from_mpi && !thread.is_of_program)) continue;
    std::ranges::transform(sums.parts, thread.parts_at(time), sums.parts.begin(), std::plus{});
  }
  for (const Row& row : rows) {
    const bool is_mpi = row.type >= mpi_ids.first && row.type < mpi_call_ids.limit;
    if (is_mpi) sums.calls += row.count;
  }
  sums.sent_bytes = traffic.sent_bytes;
  return sums;
}

bool Totals::is_sound() const {
  const auto is_row = [this](RowId row) { return row < rows.size(); };
  const auto is_slice = [&](const Slice& slice) {
    return is_row(slice.row) && is_row(slice.construct) && slice.part < Part::unchanged;
  };
  bool is_sound = traffic.is_sound() && is_row(init_row) && course.points.size() < Course::most_points &&
                  course.step > 0 && std::ranges::all_of(teams, is_row, &Team::row);
  for (std::size_t row = 1; row < rows.size(); ++row) is_sound &= rows[row].parent < row;
  for (const Row& row : rows) is_sound &= row.durations.is_sound();
  for (const auto& [number, thread] : threads)
    is_sound &= std::size_t{thread.depth} + 1 < thread.slices.size() && std::ranges::all_of(thread.slices, is_slice);
  tasks.for_each([&](std::uint64_t, RowId row) { is_sound &= is_row(row); });
  return is_sound;
}

}  // namespace hpctrace::summary
