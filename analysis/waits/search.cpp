#include "analysis/waits/search.hpp"

#include "analysis/waits/breakdowns.hpp"
#include "analysis/waits/device_use.hpp"
#include "analysis/waits/diagnose.hpp"
#include "analysis/waits/mpi_waits.hpp"
#include "analysis/waits/wait_states.hpp"
#include "analysis/waits/wait_sweep.hpp"

namespace hpctrace::analysis::waits {
namespace {

struct Size {
  std::uint64_t threads = 0;
  std::uint64_t segments = 0;
};

Size size_of_job(const Run& run, trace::Workers& workers) {
  Size own{.threads = run.timelines.size()};
  for (const auto& [thread, timeline] : run.timelines) own.segments += timeline.segments.size();
  return workers.all_reduce(own, [](Size& all, const Size& more) {
    all.threads += more.threads;
    all.segments += more.segments;
  });
}

// The latest first.
std::vector<Window> windows_of(const Run& run, const Selection& selection, const std::vector<Time>& milestones) {
  std::set<Time, std::greater<>> borders{run.end, selection.to, run.begin};
  for (const Time time : milestones) borders.insert(std::clamp(time, run.begin, run.end));
  std::vector<Window> windows;
  for (auto end = borders.begin(); std::next(end) != borders.end(); ++end) windows.push_back({*std::next(end), *end});
  return windows;
}

// Returns what has come to this worker, its own first.
template <class Value>
std::vector<Value> send_home(Value own, trace::Workers& workers, const Homes& homes) {
  trace::PackBuffers buffers(workers.size());
  std::vector<Value> arrived;
  if (const std::size_t home = homes.of_worker(workers.index()); home != workers.index()) {
    buffers[home].put(own);
  } else {
    arrived.push_back(std::move(own));
  }
  for (trace::PackBuffer& buffer : workers.all_to_all(std::move(buffers))) {
    if (buffer.has_more()) arrived.push_back(buffer.take<Value>());
  }
  return arrived;
}

Waits joined(std::vector<Waits> parts) {
  Waits all = parts.empty() ? Waits{} : std::exchange(parts.front(), {});
  for (Waits& part : parts) {
    for (WaitNode& node : part.nodes) node.first_share += static_cast<std::uint32_t>(all.shares.size());
    all.nodes.insert(all.nodes.end(), part.nodes.begin(), part.nodes.end());
    all.shares.insert(all.shares.end(), part.shares.begin(), part.shares.end());
  }
  return all;
}

// All the time in a call that blocks for a device is waiting. Where no work on the device explains it, it is its own
// cause.
void add_unexplained_device_waits(Evidence& evidence, const Activities& activities) {
  std::map<std::pair<ThreadId, ActivityId>, Tally*> explained;
  for (Tally& one : evidence.tallies) {
    if (one.wait == WaitKind::device) explained[{one.worst.thread, one.activity}] = &one;
  }
  for (Tally& one : evidence.tallies) {
    if (one.wait || activities[one.activity].part != Part::device) continue;
    one.wait = WaitKind::device;
    if (const Tally* same_calls = explained[{one.worst.thread, one.activity}])
      one.count -= std::min(one.count, same_calls->count);
    Delay& delay =
        evidence.delays.emplace_back(Delay{.activity = one.activity, .worst = {one.worst.length(), one.worst}});
    delay.costs.at(static_cast<std::size_t>(WaitKind::device)).waiting = one.time;
  }
}

}  // namespace

CauseSearch::CauseSearch(Pass& pass) : run(pass.need<MpiWaits>().run), excess(run, samples, pass.work), pass_(pass) {
  pass.need<Samples>().listen([this](const Sample& sample) { samples.add(sample); });
}

void CauseSearch::finish() {
  run.agreed = run.activities.agree(pass_.workers);
  Selection within = pass_.selection;
  within.from = std::clamp(within.from, run.begin, run.end);
  within.to = std::clamp(within.to, run.begin, run.end);
  is_sampled = pass_.workers.any(samples.has_any());
  const SumsByActivity selected = gather_sums(samples.place(within), pass_.workers);
  search(within);
  Diagnosis& diagnosis = pass_.result<WaitStates>().diagnosis;
  if (pass_.workers.is_root()) diagnosis = diagnose(evidence, run, within);
  diagnosis.devices = device_use(run, within, pass_.workers);
  if (is_sampled)
    add_breakdowns(diagnosis, run.activities, pass_.work.trace.catalog(), excess, selected, evidence.path.samples);
}

void CauseSearch::search(const Selection& selection) {
  trace::Workers& workers = pass_.workers;
  const trace::Partition& partition = pass_.work.partition;
  const Size size = size_of_job(run, workers);
  const Homes homes(partition, workers.size(), size.threads / pass_.tuning.threads_per_home);
  std::vector<Lifeline> threads;
  for (const auto& [thread, timeline] : run.timelines) threads.push_back(timeline.lifeline());
  DelayGraph graph;
  for (const std::vector<Lifeline>& some : send_home(threads, workers, homes)) graph.add_threads(some);

  Comparison comparison(run, size.segments, size.threads, selection.to);
  WaitSweep sweep(run, workers, partition, comparison, selection);
  DelayCosts costs(graph, workers, homes, selection);
  costs.keeps_charges = is_sampled;
  PathWalk path(run, samples, graph, workers, partition, homes, selection);
  for (const Window window : windows_of(run, selection, pass_.milestones())) {
    if (window.end <= selection.from && !workers.any(costs.carries_any())) break;
    graph.load(window, joined(send_home(sweep.find(window, graph.unload()), workers, homes)));
    if (window.end <= selection.to) {
      costs.settle();
      if (is_sampled) excess.add(costs.charges);
    }
    path.walk();
  }

  evidence = {workers.gather_rows(std::move(threads)), workers.gather_rows(sweep.tallies()),
              workers.gather_rows(costs.delays()), path.finish()};
  std::ranges::sort(evidence.threads, {}, &Lifeline::thread);
  std::ranges::stable_sort(evidence.tallies, {}, [](const Tally& one) { return one.worst.thread; });
  add_unexplained_device_waits(evidence, run.activities);
}

}  // namespace hpctrace::analysis::waits
