#include "trace/summary/process_times.hpp"

#include "core/ring/ring.hpp"

namespace hpctrace::summary {
namespace {

using Role = Summary::Thread::Role;

constexpr std::int64_t latest_wall_time = INT64_MAX / 3;
constexpr double endless = std::numeric_limits<double>::infinity();

// A sum that is modulo 2^64 may be a little below 0.
double signed_amount(std::uint64_t sum) { return static_cast<double>(static_cast<std::int64_t>(sum)); }

// A sum that rises along straight lines between the points that are known.
class Curve {
 public:
  void add(double time, double value) {
    points_.emplace_back(points_.empty() ? time : std::max(time, points_.back().first), value);
  }
  [[nodiscard]] double between(double begin, double end) const { return std::max(at(end) - at(begin), 0.0); }

 private:
  [[nodiscard]] double at(double time) const {
    const auto next = std::ranges::upper_bound(points_, time, {}, &Point::first);
    if (next == points_.begin()) return 0;
    const auto [since, value] = *std::prev(next);
    return next == points_.end() ? value : value + (next->second - value) * (time - since) / (next->first - since);
  }

  using Point = std::pair<double, double>;
  std::vector<Point> points_;
};

// These rules are those of analysis/waits/helpers.cpp.
bool is_tool(const ProcessTimes& process, const ProcessTimes& main) {
  const double together =
      std::min(process.time(process.end), main.time(main.end)) - std::max(process.start, main.start);
  return main.uses_mpi && !process.uses_mpi && 2 * together < main.length();
}

bool is_helper(const Thread& thread, const ProcessTimes& process) {
  if (thread.is_worker || thread.merged != 0) return false;
  if (thread.is_from_mpi && !thread.is_of_program) return true;
  const double run = process.time(process.finalizing != Ticks{} ? process.finalizing : process.end) -
                     process.time(process.initialized);
  const double in_mpi = signed_amount(thread.parts[index_of(Part::mpi)] + thread.between_polls);
  const double work = signed_amount(thread.last - thread.born - thread.parts[index_of(Part::unrecorded)]) - in_mpi;
  return thread.has_busy_parent && 2 * (process.time(thread.last) - process.time(thread.born)) >= run &&
         work < in_mpi / 50;
}

const ProcessTimes& main_of(const std::vector<ProcessTimes>& processes) {
  return *std::ranges::max_element(processes, {},
                                   [](const ProcessTimes& one) { return std::pair(one.uses_mpi, one.length()); });
}

// Nodes are placed by their wall clocks. But no rank leaves MPI_Init before all have come, so a node on which that call
// seems to lie apart from the first node's has a wrong clock. It is moved to where the calls end together.
void correct_clocks(std::map<int, std::vector<ProcessTimes>>& ranks, std::vector<trace::NodeTiming>& nodes) {
  const auto initialization = [&](const trace::NodeTiming& node) {
    const ProcessTimes& process = main_of(ranks.at(node.ranks.front()));
    const auto since_1970 = [&](Ticks time) {
      return std::chrono::nanoseconds(process.wall_time) + to_time(process.time(time));
    };
    return process.initialized != Ticks{}
               ? std::optional(std::pair(since_1970(process.initializing), since_1970(process.initialized)))
               : std::nullopt;
  };
  const auto reference = nodes.empty() ? std::nullopt : initialization(nodes.front());
  for (trace::NodeTiming& node : nodes) {
    const auto own = initialization(node);
    if (!own || !reference || (own->first <= reference->second && reference->first <= own->second)) continue;
    const trace::Time shift = reference->second - own->second;
    node.source = trace::NodeTiming::traffic;
    node.offset = trace::to_seconds(shift);
    node.uncertainty = trace::to_seconds(std::max(own->second - own->first, reference->second - reference->first));
    for (const int rank : node.ranks) {
      for (ProcessTimes& process : ranks.at(rank))
        process.wall_time = std::clamp<std::int64_t>(process.wall_time + shift.count(), 0, latest_wall_time);
    }
  }
}

// As in analysis/waits/run_limits.hpp.
std::pair<double, double> window_of(const std::map<int, std::vector<ProcessTimes>>& ranks) {
  double first = endless;
  double first_initialized = endless;
  double first_work = endless;
  double end = 0;
  for (const auto& [rank, processes] : ranks) {
    for (const ProcessTimes& process : processes) {
      if (is_tool(process, main_of(processes))) continue;
      first = std::min(first, process.start);
      if (process.initialized != Ticks{})
        first_initialized = std::min(first_initialized, process.time(process.initialized));
      if (process.first_work != Ticks{}) {
        first_work = std::min(first_work, process.time(process.first_work));
        end = std::max(end, process.time(process.last_work));
      }
      if (!process.is_left_out)
        end = std::max(end, process.time(process.finalizing != Ticks{} ? process.finalizing : process.end));
    }
  }
  return {std::min(first_initialized == endless ? first : std::min(first_initialized, first_work), end), end};
}

Summary::Thread in_window(const Thread& thread, const ProcessTimes& process, double begin, double end) {
  Summary::Thread result{.begin = static_cast<Seconds>(std::clamp(process.time(thread.born), begin, end)),
                         .end = static_cast<Seconds>(std::clamp(process.time(thread.last), begin, end)),
                         .merged = thread.merged,
                         .most_work = static_cast<Seconds>(signed_amount(thread.most_work) * process.tick),
                         .use = thread.use};
  for (std::size_t part = 0; part < part_count; ++part) {
    Curve curve;
    curve.add(process.time(thread.born), 0);
    for (const Thread::Mark& mark : thread.marks)
      curve.add(process.time(mark.time), signed_amount(mark.parts.at(part)));
    curve.add(process.time(thread.last), signed_amount(thread.parts.at(part)));
    result.parts.at(process.is_left_out ? index_of(Part::unrecorded) : part) +=
        static_cast<Seconds>(curve.between(begin, end) * process.tick);
  }
  for (const auto time : {&ThreadUse::cpu, &ThreadUse::run_queue, &ThreadUse::blocked, &ThreadUse::work,
                          &ThreadUse::work_run_queue, &ThreadUse::io_blocked})
    result.use.*time =
        static_cast<std::uint64_t>(to_time(signed_amount(thread.use.*time) * process.tick).count() / 1000);
  return result;
}

// Where a script runs several programs as one rank, their threads are numbered on.
void add_threads(const std::vector<ProcessTimes>& processes, double begin, double end, Summary::Rank& rank) {
  const ProcessTimes& main = main_of(processes);
  std::uint32_t next = 0;
  for (const ProcessTimes& process : processes) {
    const std::uint32_t first = next;
    for (const auto& [number, thread] : process.threads) {
      if (!thread.is_seen && thread.use.cpu + thread.use.blocked == 0) continue;
      Summary::Thread& added = rank.threads.emplace_back(in_window(thread, process, begin, end));
      added.number = number < unnumbered ? first + number : next;
      next = added.number + 1;
      if (&process == &main && number == 0) added.role = Role::first;
      if (is_tool(process, main) || (number != 0 && is_helper(thread, process))) added.role = Role::helper;
      if (!thread.is_seen) added.role = Role::silent;
    }
  }
}

// A run of polls is folded once it is over, and has looked like work until then.
void move_polls_from_work(std::vector<Sums>& points) {
  for (std::size_t at = points.size() - 1; at-- > 0;) {
    Parts& parts = points[at].parts;
    const std::uint64_t excess = parts[index_of(Part::work)] - points[at + 1].parts[index_of(Part::work)];
    if (signed_amount(excess) <= 0) continue;
    parts[index_of(Part::work)] -= excess;
    parts[index_of(Part::mpi)] += excess;
  }
}

void add_course(const ProcessTimes& process, double bin_length, Summary::Rank& rank) {
  std::vector<Sums> points = process.course.points;
  points.push_back(process.last);
  move_polls_from_work(points);
  const auto time_of = [&](std::size_t point) {
    const double end = process.time(process.end);
    return point == points.size() ? end
                                  : std::min(process.time(process.course.origin + point * process.course.step), end);
  };
  const auto add = [&](Summary::Series& series, double unit, const auto& sum_of) {
    Curve curve;
    curve.add(time_of(0), 0);
    for (std::size_t at = 0; at < points.size(); ++at)
      curve.add(time_of(at + 1), signed_amount(std::invoke(sum_of, points[at])));
    for (double begin = 0; Coarse & bin : series) {
      const double end = &bin == &series.back() ? endless : begin + bin_length;
      bin = Coarse::of(bin.value() + unit * curve.between(std::exchange(begin, end), end));
    }
  };
  Summary::Course& course = rank.course;
  for (const auto& [series, part] : {std::pair(&course.work, Part::work),
                                     {&course.mpi, Part::mpi},
                                     {&course.openmp, Part::openmp},
                                     {&course.idle, Part::idle}})
    add(*series, process.tick, [index = index_of(part)](const Sums& sums) { return sums.parts.at(index); });
  add(course.calls, 1, &Sums::calls);
  add(course.sent_bytes, 1, &Sums::sent_bytes);
  add(course.read_bytes, 1, &Sums::read_bytes);
  add(course.written_bytes, 1, &Sums::written_bytes);

  std::array<std::uint64_t, Summary::bins> resident{};
  const auto bin_of = [&](double time) {
    return static_cast<std::size_t>(std::clamp(time / bin_length, 0.0, Summary::bins - 1.0));
  };
  for (std::size_t at = 0; at < points.size(); ++at) {
    for (std::size_t bin = bin_of(time_of(at)); bin <= bin_of(time_of(at + 1)); ++bin)
      resident.at(bin) = std::max(resident.at(bin), points[at].resident_bytes);
  }
  for (std::size_t bin = 0; bin < Summary::bins; ++bin)
    course.resident_bytes.at(bin) =
        Coarse::of(course.resident_bytes.at(bin).value() + static_cast<double>(resident.at(bin)));
  rank.peak_resident_bytes = std::max(rank.peak_resident_bytes, std::ranges::max(resident));
  rank.read_bytes += process.last.read_bytes;
  rank.written_bytes += process.last.written_bytes;
}

}  // namespace

ProcessTimes::ProcessTimes(Totals& finished, std::int64_t started_wall_time, Ticks seen, bool is_left_out_rank)
    : wall_time(std::clamp<std::int64_t>(started_wall_time, 0, latest_wall_time)),
      is_left_out(is_left_out_rank),
      uses_mpi(finished.uses_mpi),
      tick(finished.tick_length() * 1e-9),
      origin(finished.started.first != Ticks{} ? finished.started.first : finished.course.origin),
      initializing(finished.initializing),
      initialized(finished.initialized),
      first_work(finished.first_work),
      last_work(finished.last_work),
      finalizing(finished.finalizing),
      end(finished.cut),
      last_seen(seen),
      last(finished.sums_at(finished.cut)) {
  threads = std::move(finished.threads);
  course = std::move(finished.course);
  for (auto& [number, thread] : threads) thread.slices = {};
}

double ProcessTimes::time(Ticks ticks) const {
  return start + std::min(static_cast<double>(std::max(ticks, origin) - origin) * tick, 1e8);
}

void add_times(std::map<int, std::vector<ProcessTimes>>& ranks, Summary& summary) {
  correct_clocks(ranks, summary.integrity.nodes);
  std::int64_t origin = latest_wall_time;
  for (auto& [rank, processes] : ranks) {
    std::ranges::stable_sort(processes, {}, &ProcessTimes::wall_time);
    for (const ProcessTimes& process : processes)
      origin = process.wall_time != 0 ? std::min(origin, process.wall_time) : origin;
  }
  const auto since_origin = [origin](std::int64_t time) {
    return trace::to_seconds(to_time(1e-9 * static_cast<double>(time - origin)));
  };
  double length = 0;
  for (auto& [rank, processes] : ranks) {
    for (ProcessTimes& process : processes) {
      process.start = since_origin(process.wall_time);
      length = std::max({length, process.time(process.end), process.time(process.last_seen)});
    }
  }
  const auto [begin, end] = window_of(ranks);
  summary.integrity.origin = origin;
  summary.integrity.end = to_time(length);
  summary.begin = to_time(begin);
  summary.end = to_time(end);
  for (const auto& [number, processes] : ranks) {
    add_threads(processes, begin, end, summary.ranks[number]);
    for (const ProcessTimes& process : processes) {
      if (!process.is_left_out) add_course(process, std::max(length, 1e-9) / Summary::bins, summary.ranks[number]);
    }
  }
}

}  // namespace hpctrace::summary
