#include "analysis/profile/profile.hpp"

#include <algorithm>

#include "core/events/mpi_meanings.hpp"
#include "trace/model/construct_name.hpp"

namespace hpctrace::analysis {
namespace {

// Field by field: GCC copies a whole one through the stack, and the processor stalls on reading it back.
void set(Profile::OpenSlice& slice, Profile::Row* row, Time since, std::uint32_t depth, Profile::PathRow* by_path) {
  slice.row = row;
  slice.since = since;
  slice.depth = depth;
  slice.by_path = by_path;
}

}  // namespace

Profile::Handling::Handling(const trace::Type& type)
    : has_one_name(type.shape == Shape::enter && type.source != Source::other && type.variant == nullptr) {
  if (type.shape != Shape::instant && !type.is_core() && !type.is_slice(pmpi::polling_enter))
    kind = type.shape == Shape::enter ? Kind::enter : Kind::exit;
  switch (type.declared) {
    case core::thread_stop.id: kind = Kind::thread_stop; break;
    case core::lost_enter.id: kind = Kind::gap; break;
    case pmpi::polling_enter.id: kind = Kind::polling; break;
    case pmpi::failed_polls.id: kind = Kind::failed_polls; break;
    case omp::thread_begin.id: kind = Kind::thread_begin; break;
    case omp::parallel_enter.id: counter = &OpenMpCounts::parallel_regions; break;
    case omp::implicit_task_enter.id: counter = &OpenMpCounts::implicit_tasks; break;
    case omp::task_create.id:
      kind = Kind::task_create;
      counter = &OpenMpCounts::explicit_tasks;
      break;
    default: break;
  }
}

void Profile::add(const Event& event) {
  Handling& handling = handling_[*event.type];
  if (handling.counter != nullptr && window_.has_time(event.time)) ++(openmp_[event.rank].*handling.counter);
  if (handling.kind == Handling::Kind::none) return;
  Thread& thread = threads_[{event.rank, event.thread}];
  switch (handling.kind) {
    case Handling::Kind::enter: {
      Row& entered = row_entered(event, handling);
      PathRow* by_path = path_row(event, handling, entered.name);
      if (window_.has_time(event.time)) {
        ++entered.count;
        if (by_path != nullptr) ++by_path->count;
      }
      set(thread.slices.emplace_back(), &entered, event.time, event.depth, by_path);
      thread.polls.clear();
      return;
    }
    case Handling::Kind::exit:
      for (; !thread.slices.empty() && thread.slices.back().depth >= event.depth; thread.slices.pop_back()) {
        set(thread.last_left, thread.slices.back().row, event.time, event.depth, thread.slices.back().by_path);
        end_slice(thread.slices.back(), event.time);
      }
      thread.polls.clear();
      return;
    case Handling::Kind::polling:
      thread.polls.clear();
      thread.poll_count = 0;
      return;
    case Handling::Kind::failed_polls: return add_polls(event, handling, thread);
    case Handling::Kind::task_create:
      if (PathRow* made = path_row(event, handling, "task_create"); made != nullptr && window_.has_time(event.time))
        ++made->count;
      return;
    case Handling::Kind::thread_begin:
      thread.is_worker = event.as<omp::thread_begin>().kind == omp::ThreadKind::worker;
      return;
    case Handling::Kind::thread_stop: thread.has_ended = true; return;
    default: thread.slices.clear();
  }
}

inline void Profile::end_slice(const OpenSlice& slice, Time end) const {
  const Time time = window_.overlap(slice.since, end);
  slice.row->time += time;
  if (slice.by_path != nullptr) slice.by_path->time += time;
  if (window_.has_time(slice.since)) slice.row->durations.add(std::max(end - slice.since, Time{}));
}

Profile::Row& Profile::row_entered(const Event& event, Handling& handling) {
  const Source source = event.type->source;
  if (source == Source::other) {
    Row& named = row(event.rank, source, event.label, event.site);
    named.waits_for_device = event.type->waits_for_device;
    return named;
  }
  const std::uint64_t key = bits_of(event.rank) << 36 ^ std::uint64_t{event.site} << 8 ^ event.variant();
  Row*& known = handling.rows[key];
  if (known == nullptr) [[unlikely]]
    known =
        &row(event.rank, source, source == Source::mpi ? event.type->stem : trace::construct_name(event), event.site);
  return *known;
}

[[gnu::noinline]] Profile::Row& Profile::row(int rank, Source source, std::string_view name, SiteId site) {
  if (const auto known = row_index_.find({rank, site, source, name}); known != row_index_.end()) return *known->second;
  Row& added = rows_.emplace_back(Row{.rank = rank, .source = source, .name = std::string(name), .site = site});
  row_index_.emplace(std::tuple(rank, site, source, std::string_view(added.name)), &added);
  return added;
}

inline Profile::PathRow* Profile::path_row(const Event& event, Handling& handling, std::string_view name) {
  if (event.path == no_path) return nullptr;
  PathRow*& last = handling.path_rows[bits_of(event.rank) << 32 | event.path];
  // A table of functions can make several calls from one place.
  if (last != nullptr && (handling.has_one_name || last->name == name)) [[likely]]
    return last;
  if (const auto known = path_row_index_.find({event.rank, event.path, name}); known != path_row_index_.end())
    return last = known->second;
  last = &path_rows_.emplace_back(PathRow{event.rank, event.type->source, std::string(name), event.path});
  return path_row_index_[{event.rank, event.path, last->name}] = last;
}

[[gnu::noinline]] void Profile::add_polls(const Event& event, Handling& handling, Thread& thread) {
  const auto polls = event.as<pmpi::failed_polls>();
  Row& polled = row(event.rank, Source::mpi, polls.function, event.site);
  // A run of polls that the window cuts counts in proportion.
  const Time span = polls.span;
  const Time inside = window_.overlap(event.time, event.time + span);
  const std::uint64_t before = polled.count;
  const Time time_before = polled.time;
  if (inside == span && window_.has_time(event.time)) {
    polled.count += polls.count;
    polled.time += polls.busy;
  } else if (inside > Time{}) {
    const double share = trace::to_seconds(inside) / trace::to_seconds(span);
    polled.count += static_cast<std::uint64_t>(share * static_cast<double>(polls.count));
    polled.time += std::chrono::round<Time>(share * polls.busy);
  }
  PathRow* by_path = path_row(event, handling, polled.name);
  if (by_path != nullptr) {
    by_path->count += polled.count - before;
    by_path->time += polled.time - time_before;
  }
  if (polled.count > before)
    polled.durations.add(Time(static_cast<std::uint64_t>(polls.busy.count()) / std::max<std::uint64_t>(polls.count, 1)),
                         polled.count - before);
  thread.poll_count += polls.count;
  thread.last_poll = std::max(thread.last_poll, event.time + span);
  if (std::ranges::find(thread.polls, &polled, &OpenSlice::row) == thread.polls.end() &&
      mpi::meaning_of(polled.name).is_poll()) {
    thread.polls.push_back({&polled, event.time, 0, by_path});
  }
}

void Profile::finish(Time end) {
  for (auto& [id, thread] : threads_) {
    for (const OpenSlice& slice : thread.slices) end_slice(slice, end);
  }
}

std::optional<Time> Profile::Thread::polling_interval(Time end) const {
  using namespace std::chrono_literals;
  if (polls.empty() || poll_count < 2) return std::nullopt;
  const Time interval(static_cast<std::uint64_t>((last_poll - polls.front().since).count()) / (poll_count - 1));
  // A launcher may take a second or two to end all ranks.
  return end - last_poll < 2s + 3 * interval ? std::optional(interval) : std::nullopt;
}

std::vector<Profile::OpenSlice> Profile::Thread::open_calls(Time end) const {
  std::vector<OpenSlice> calls;
  std::ranges::copy_if(slices, std::back_inserter(calls),
                       [](const OpenSlice& slice) { return slice.row->source != Source::openmp; });
  if (polling_interval(end)) calls.insert(calls.end(), polls.begin(), polls.end());
  if (calls.empty() && !slices.empty()) calls.push_back(slices.back());
  return calls;
}

}  // namespace hpctrace::analysis
