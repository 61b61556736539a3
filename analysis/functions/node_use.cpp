#include "analysis/functions/node_use.hpp"

#include "analysis/functions/samples.hpp"

namespace hpctrace::analysis {
namespace {

// One rank's use over time, summed over its processes.
class Course {
 public:
  void start_process(std::uint32_t first_thread) { latest_.try_emplace(first_thread); }
  void end_process(std::uint32_t thread) { of_process(thread).resident_bytes = 0; }

  void add(const Event& event, const Selection& selection) {
    const auto usage = event.as<sampling::usage>();
    of_process(event.thread) = {event.time, usage.resident_bytes, usage.read_bytes, usage.written_bytes};
    RankUse::Point point{event.time};
    for (const auto& [first, own] : latest_) {
      point.resident_bytes += own.resident_bytes;
      point.read_bytes += own.read_bytes;
      point.written_bytes += own.written_bytes;
    }
    if (event.time < selection.from) before_ = point;
    if (!selection.has_time(event.time)) return;
    point.read_bytes -= std::min(point.read_bytes, before_.read_bytes);
    point.written_bytes -= std::min(point.written_bytes, before_.written_bytes);
    use.peak_resident_bytes = std::max(use.peak_resident_bytes, point.resident_bytes);
    keep(point);
  }

  RankUse use;

 private:
  RankUse::Point& of_process(std::uint32_t thread) {
    const auto next = latest_.upper_bound(thread);
    return next == latest_.begin() ? latest_[0] : std::prev(next)->second;
  }

  // The last point moves on until it is far enough from the one before. Once all are taken, every other one goes.
  void keep(const RankUse::Point& point) {
    std::vector<RankUse::Point>& points = use.course;
    if (points.size() >= 2 && points.back().time - points[points.size() - 2].time < spacing_) points.pop_back();
    if (points.size() == RankUse::most_points) {
      for (std::size_t kept = 0; kept < points.size() / 2; ++kept) points[kept] = points[2 * kept];
      points.resize(points.size() / 2);
      spacing_ = (point.time - points.front().time) / std::ssize(points);
    }
    points.push_back(point);
  }

  std::map<std::uint32_t, RankUse::Point> latest_;  // By the first thread of each process.
  RankUse::Point before_;
  Time spacing_{};
};

class NodeWatch final : public Analysis {
 public:
  explicit NodeWatch(Pass& pass) : pass_(pass) {
    pass.need<Samples>().listen([this](const Sample& sample) {
      if (pass_.selection.has_rank(sample.thread.rank)) add_sample(clipped(sample, pass_.selection));
    });
  }

  [[nodiscard]] bool takes(const trace::Type& type) const override {
    return type.source == Source::sampling || type.is(core::process_start, core::process_end);
  }

  void add(const Event& event) override {
    const Selection& selection = pass_.selection;
    if (!selection.has_rank(event.rank)) return;
    if (event.is(core::process_start)) return ranks_[event.rank].start_process(event.thread);
    if (event.is(core::process_end)) return ranks_[event.rank].end_process(event.thread);
    if (event.is(sampling::usage)) return ranks_[event.rank].add(event, selection);
    Thread& thread = threads_[{event.rank, event.thread}];
    if (const auto affinity = event.get_if<sampling::affinity>()) thread.allowed = affinity->cpus;
    if (!selection.has_time(event.time)) return;
    if (const auto sample = event.get_if<sampling::sample>(); sample && sample->cpu >= 0)
      thread.use.cpus.insert(sample->cpu);
    if (const auto rise = event.get_if<sampling::counter>())
      thread.use.counters[std::string(rise->counter)] += rise->increase;
    if (const auto missed = event.get_if<sampling::missed>()) thread.use.missed_samples += missed->samples;
  }

  void finish() override {
    NodeUse& result = pass_.result<NodeUse>();
    for (auto& [id, thread] : threads_) {
      if (thread.use.wall() == Time{}) continue;
      thread.use.thread = id;
      thread.by_allowed.try_emplace(thread.allowed);
      thread.by_allowed[""] = Time::min();
      thread.use.allowed_cpus =
          std::ranges::max_element(thread.by_allowed, {}, [](const auto& entry) { return entry.second; })->first;
      result.thread_use.push_back(std::move(thread.use));
    }
    for (auto& [rank, course] : ranks_) {
      course.use.rank = rank;
      if (!course.use.course.empty()) result.rank_use.push_back(std::move(course.use));
    }
    result.thread_use = pass_.workers.gather_rows(std::move(result.thread_use));
    result.rank_use = pass_.workers.gather_rows(std::move(result.rank_use));
    std::ranges::sort(result.thread_use, {}, &ThreadUse::thread);
    std::ranges::sort(result.rank_use, {}, &RankUse::rank);
  }

 private:
  struct Thread {
    ThreadUse use;
    std::string allowed;
    std::map<std::string, Time> by_allowed;
  };

  void add_sample(const Sample& sample) {
    Thread& thread = threads_[sample.thread];
    ThreadUse& use = thread.use;
    thread.by_allowed[thread.allowed] += sample.cpu;
    use.cpu += sample.cpu;
    use.run_queue += sample.run_queue;
    use.blocked += sample.blocked;
    if (sample.cpu > Time{}) ++use.samples;
    if (!sample.is_programs) return;
    use.work += sample.cpu;
    use.work_run_queue += sample.run_queue;
    if (sample.origin.is_io == 0) return;
    use.io += sample.weight();
    use.io_blocked += sample.blocked;
  }

  Pass& pass_;
  ByThread<Thread> threads_;
  ByRank<Course> ranks_;
};

}  // namespace

void analyse(Pass& pass, NodeUse& /*result*/) { pass.need<NodeWatch>(); }

}  // namespace hpctrace::analysis
