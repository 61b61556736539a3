#include "analysis/findings/cores.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings/wording.hpp"
#include "core/support/text.hpp"

namespace hpctrace::analysis::findings {
namespace {

using namespace std::chrono_literals;
using CpuSet = std::set<int>;

// Of the time in which a thread is ready to run.
constexpr double much_queueing = 0.2;

// Empty if the list is damaged.
CpuSet parse_cpus(std::string_view list) {
  constexpr int most_cpus = 1 << 14;
  CpuSet cpus;
  for (const std::string_view range : split(list, ",")) {
    const std::size_t dash = range.find('-');
    const auto first = parse_number<int>(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_number<int>(range.substr(dash + 1));
    if (!first || !last || *first < 0 || *last >= most_cpus) return {};
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  return cpus;
}

struct Demand {
  Time cpu{};
  Time run_queue{};
  Time work_run_queue{};
  std::set<int> ranks;

  void add(std::span<const ThreadUse* const> threads) {
    for (const ThreadUse* thread : threads) {
      cpu += thread->cpu;
      run_queue += thread->run_queue;
      work_run_queue += thread->work_run_queue;
      ranks.insert(thread->thread.rank);
    }
  }
  [[nodiscard]] double queueing() const {
    return to_seconds(run_queue) / to_seconds(std::max(cpu + run_queue, Time(1)));
  }
};

Demand demand_of(std::span<const ThreadUse* const> threads) {
  Demand demand;
  demand.add(threads);
  return demand;
}

std::vector<const ThreadUse*> busy_threads(const Facts& facts) {
  std::vector<const ThreadUse*> busy;
  for (const ThreadUse& thread : facts.use.thread_use) {
    if (thread.samples >= 5 && 10 * (thread.cpu + thread.run_queue) >= facts.run_time()) busy.push_back(&thread);
  }
  return busy;
}

// The smallest sets of CPUs come first, and a larger one gets the threads that are left.
void add_crowds(const std::map<std::string, std::vector<const ThreadUse*>>& by_allowed, std::vector<Crowd>& crowds) {
  struct Binding {
    std::string_view list;
    CpuSet cpus;
    std::vector<const ThreadUse*> threads;
  };
  std::vector<Binding> bindings;
  for (const auto& [list, threads] : by_allowed) {
    if (CpuSet cpus = parse_cpus(list); !cpus.empty()) bindings.push_back({list, std::move(cpus), threads});
  }
  std::ranges::stable_sort(bindings, {}, [](const Binding& one) { return one.cpus.size(); });
  for (const Binding& outer : bindings) {
    Crowd crowd{std::string(outer.list), outer.cpus.size(), {}};
    const auto is_inside = [&](const Binding& inner) { return std::ranges::includes(outer.cpus, inner.cpus); };
    for (const Binding& inner : bindings) {
      if (is_inside(inner)) crowd.threads.insert(crowd.threads.end(), inner.threads.begin(), inner.threads.end());
    }
    if (crowd.threads.size() <= crowd.cpu_count || demand_of(crowd.threads).queueing() < much_queueing) continue;
    for (Binding& inner : bindings) {
      if (is_inside(inner)) inner.threads.clear();
    }
    crowds.push_back(std::move(crowd));
  }
}

std::string crowd_text(std::span<const Crowd> crowds) {
  const Crowd& worst = crowds.front();
  const std::set<int> ranks = demand_of(worst.threads).ranks;
  std::string text = fmt::format("{} threads share {}: {} may use only {} {}", worst.threads.size(),
                                 counted(worst.cpu_count, "CPU"), format_ranks(std::vector(ranks.begin(), ranks.end())),
                                 worst.cpu_count == 1 ? "CPU" : "CPUs", worst.cpus);
  if (crowds.size() > 1) {
    text += fmt::format(", and {} of {} crowded too", counted(crowds.size() - 1, "other set"),
                        crowds.size() == 2 ? "CPUs is" : "CPUs are");
  }
  const double fair = static_cast<double>(worst.cpu_count) / static_cast<double>(worst.threads.size());
  return text + (1 - demand_of(worst.threads).queueing() < fair / 2 ? ". Other processes use them too." : ".");
}

std::string_view crowd_advice(const Crowd& crowd) {
  const std::size_t ranks = demand_of(crowd.threads).ranks.size();
  if (ranks == crowd.threads.size()) return "Start fewer ranks on each node, or bind them to different cores.";
  if (ranks > 1) return "Start fewer ranks or threads on each node, or give each rank cores of its own.";
  return "Give each rank a core for each of its threads, or start fewer threads. Open MPI binds to one core unless it "
         "gets --map-by slot:PE=N or --bind-to none; Slurm takes --cpus-per-task; OMP_PLACES binds threads.";
}

}  // namespace

std::vector<Crowd> crowds_in(const Facts& facts) {
  std::map<int, std::size_t> node_of;
  for (std::size_t node = 0; node < facts.integrity.nodes.size(); ++node) {
    for (const int rank : facts.integrity.nodes[node].ranks) node_of[rank] = node;
  }
  std::map<std::size_t, std::map<std::string, std::vector<const ThreadUse*>>> nodes;
  for (const ThreadUse* thread : busy_threads(facts))
    nodes[node_of[thread->thread.rank]][thread->allowed_cpus].push_back(thread);
  std::vector<Crowd> crowds;
  for (const auto& [node, by_allowed] : nodes) add_crowds(by_allowed, crowds);
  std::ranges::stable_sort(crowds, std::greater{}, [](const Crowd& one) { return demand_of(one.threads).run_queue; });
  return crowds;
}

bool lacks_cores(const Facts& facts) {
  return !crowds_in(facts).empty() || demand_of(busy_threads(facts)).queueing() >= 0.75;
}

std::optional<Finding> on_cores(const Facts& facts, std::span<const Crowd> crowds, const Problem* starved) {
  Demand demand;
  for (const Crowd& crowd : crowds) demand.add(crowd.threads);
  if (crowds.empty()) {
    std::vector<const ThreadUse*> threads = busy_threads(facts);
    std::erase_if(threads, [](const ThreadUse* one) { return demand_of({&one, 1}).queueing() < much_queueing; });
    demand.add(threads);
  }
  if (demand.ranks.empty()) return std::nullopt;

  // A thread that only polls loses nothing without a core.
  const CriticalPath& path = facts.diagnosis.critical_path;
  Time gain = path.length > Time{} ? path.breakdown.without_core
                                   : std::chrono::round<Time>(facts.run_time() * facts.share_of(demand.work_run_queue));
  if (starved != nullptr) gain = std::max(gain, starved->estimate);
  if (gain < std::max<Time>(facts.run_time() / 10, 25ms)) return std::nullopt;

  Finding finding{.kind = Finding::Kind::shared_core,
                  .text = {},
                  .cost = std::min(demand.run_queue, facts.diagnosis.parts.recorded()),
                  .gain = std::min(gain, facts.run_time()),
                  .ranks = {demand.ranks.begin(), demand.ranks.end()}};
  finding.share = facts.share_of(finding.cost);
  finding.breakdown.without_core = finding.cost;
  if (crowds.empty()) {
    finding.text = fmt::format("Something else takes the cores of {}.", ranks_text(facts, finding.ranks));
    finding.advice = "Look for other processes on the node and for a CPU quota, and trace again without them.";
  } else {
    finding.text = crowd_text(crowds);
    finding.advice = crowd_advice(crowds.front());
  }
  finding.text += fmt::format(
      " The threads have a core for {:.0f}% of the time that they want one, and wait for one for {}. A core for each "
      "would save about {} of {}.",
      100 * (1 - demand.queueing()), cost_text(facts, finding.cost), roughly(*finding.gain), roughly(facts.run_time()));
  if (starved != nullptr) add_places(finding, *starved);
  return finding;
}

}  // namespace hpctrace::analysis::findings
