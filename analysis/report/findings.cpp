#include "analysis/report/findings.hpp"

#include <fmt/core.h>

#include <numeric>

#include "analysis/model/activity_text.hpp"
#include "core/support/text.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::analysis {
namespace {

using Kind = Activity::Kind;
using namespace std::chrono_literals;

constexpr std::size_t most_findings = 5;
// Shares of all threads' time.
constexpr double notable = 0.05;
constexpr double worth_a_mention = 0.02;

std::string sentence(std::string text) {
  if (text.starts_with("the ") || text.starts_with("something "))
    text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

// All the time that is lost through one activity, on whichever threads.
struct Suspect {
  Activity activity;
  Time waiting{};
  Time idling{};
  Overhead own;
  std::array<Time, wait_kinds> by_kind{};
  std::map<ThreadId, Time> by_thread;
  Time worst_cost{};
  Span worst;

  [[nodiscard]] Time caused() const { return waiting + idling; }
  [[nodiscard]] Time cost() const { return caused() + own.time; }
  [[nodiscard]] WaitKind main_kind() const {
    return static_cast<WaitKind>(std::ranges::max_element(by_kind) - by_kind.begin());
  }
  // Whether it mostly holds up workers that have no region to work in.
  [[nodiscard]] bool is_serial() const {
    return 2 * std::accumulate(by_kind.begin(), by_kind.end(), Time{}) < caused();
  }
};

std::vector<Suspect> suspects_of(const Diagnosis& diagnosis) {
  std::map<std::tuple<Kind, std::string, SiteId>, Suspect> all;
  const auto suspect_for = [&](const Activity& activity) -> Suspect& {
    Suspect& suspect = all[{activity.kind, activity.name, activity.site}];
    suspect.activity = activity;
    return suspect;
  };
  for (const auto& [causes, total] :
       {std::pair(&diagnosis.causes, &Suspect::waiting), std::pair(&diagnosis.idle_causes, &Suspect::idling)}) {
    for (const Cause& cause : *causes) {
      Suspect& suspect = suspect_for(cause.activity);
      suspect.*total += cause.time;
      suspect.by_thread[cause.thread] += cause.time;
      for (std::size_t kind = 0; kind < wait_kinds; ++kind) suspect.by_kind.at(kind) += cause.by_kind.at(kind);
      if (cause.time > suspect.worst_cost)
        std::tie(suspect.worst_cost, suspect.worst) = std::pair(cause.time, cause.worst);
    }
  }
  for (const Overhead& overhead : diagnosis.overheads) suspect_for(overhead.activity).own = overhead;
  std::vector<Suspect> sorted;
  for (const auto& [key, suspect] : all) sorted.push_back(suspect);
  std::ranges::stable_sort(sorted, std::greater{}, &Suspect::cost);
  return sorted;
}

std::string advice_on_call(const Suspect& suspect) {
  const std::string& name = suspect.activity.name;
  if (name == "worker_start")
    return "Give each thread its own core, set OMP_WAIT_POLICY=active, or merge small parallel regions.";
  if (!name.starts_with("MPI_")) {
    return "Give each thread its own core, and synchronise less often: merge small regions or tasks, or add nowait.";
  }
  if (name.starts_with("MPI_Init") || name == "MPI_Finalize") return "This cost is fixed. Trace a longer run.";
  if (name.starts_with("MPI_File")) return "Read and write less often, in larger pieces, and with collective calls.";
  if (suspect.own.count > 0 && suspect.own.time / suspect.own.count < 20us)
    return "The calls are many and short. Combine them, or give each rank more work between them.";
  return "Move less data, or overlap it with work through non-blocking calls. Check that each rank has its own core.";
}

std::string advice_on_work(const Suspect& suspect) {
  const std::string& name = suspect.activity.name;
  if (suspect.is_serial()) return "Put this code in a parallel region, or run more ranks with fewer threads each.";
  switch (suspect.main_kind()) {
    case WaitKind::omp_lock: return "Hold the lock for less time, or replace it with a reduction or per-thread data.";
    case WaitKind::late_receiver:
      return "Share this work more evenly, post the receive before it, or send with MPI_Isend.";
    case WaitKind::late_sender: return "Share this work more evenly among the ranks, or send before doing it.";
    case WaitKind::collective: return "Share this work more evenly among the ranks.";
    default: break;
  }
  if (name == "static_loop" || name == "loop")
    return "Use schedule(dynamic) on this loop, or OMP_SCHEDULE=dynamic if it has schedule(runtime).";
  if (name.ends_with("_loop")) return "Use smaller chunks, or put the longest iterations first.";
  if (name.starts_with("task")) return "Split the longest tasks, or create them first.";
  if (name == "single" || name == "masked")
    return "Share this work among the team, or let the others go on with nowait.";
  return "Share this work more evenly among the threads; for a loop, use schedule(dynamic).";
}

class Writer {
 public:
  explicit Writer(const Report& report)
      : report_(report),
        diagnosis_(report.diagnosis),
        is_whole_(report.integrity.flaws().empty() && !report.is_partial) {}

  [[nodiscard]] std::vector<Finding> findings() const;

 private:
  [[nodiscard]] double share_of(Time time) const {
    return trace::to_seconds(time) / trace::to_seconds(diagnosis_.parts.recorded());
  }
  [[nodiscard]] Finding finding(std::string text, std::string advice, Time cost) const {
    return {.text = std::move(text), .advice = std::move(advice), .cost = cost, .share = share_of(cost), .worst = {}};
  }
  [[nodiscard]] std::string culprits(const Suspect& suspect) const;
  [[nodiscard]] Finding on_suspect(const Suspect& suspect) const;
  [[nodiscard]] Finding on_balance(Time lost) const;

  const Report& report_;
  const Diagnosis& diagnosis_;
  bool is_whole_;
};

// The threads that have at least half as much of the blame as the one with most.
std::string Writer::culprits(const Suspect& suspect) const {
  const auto most = std::ranges::max_element(suspect.by_thread, {}, [](const auto& entry) { return entry.second; });
  std::set<int> ranks;
  std::set<std::uint32_t> threads;
  for (const auto& [thread, time] : suspect.by_thread) {
    if (2 * time < most->second) continue;
    ranks.insert(thread.rank);
    threads.insert(thread.thread);
  }
  const std::string listed = format_ranks(std::vector(ranks.begin(), ranks.end()));
  const bool is_among_ranks = !suspect.is_serial() && is_mpi(suspect.main_kind());
  const std::string of_ranks =
      is_among_ranks && ranks.size() > 1 && ranks.size() == report_.integrity.ranks.size() ? "each rank in turn"
      : listed.size() <= 30                                                                ? listed
                            : fmt::format("rank {} and {} more", most->first.rank, ranks.size() - 1);
  const bool has_threads = *threads.rbegin() > 0 || std::ranges::any_of(diagnosis_.threads, [](const ThreadTime& one) {
    return one.lifetime.thread.thread > 0;
  });
  if (!has_threads) return of_ranks;
  const std::string of_threads =
      threads.size() == 1 ? fmt::format("thread {}", *threads.begin()) : std::string("several threads");
  return report_.integrity.ranks.size() == 1 ? of_threads : of_threads + " of " + of_ranks;
}

Finding Writer::on_suspect(const Suspect& suspect) const {
  static constexpr std::array<std::string_view, wait_kinds> for_what{
      "for messages", "for receivers", "at collectives",     "at barriers",   "for the lock",
      "for tasks",    "for progress",  "in one-sided calls", "in file calls", "for communicators"};
  const Activity& activity = suspect.activity;
  const std::string subject = sentence(activity_phrase(activity, report_.site(activity.site)));
  const std::string caused = time_text(suspect.caused());
  const std::string_view where = for_what.at(static_cast<std::size_t>(suspect.main_kind()));
  const bool is_overhead = 4 * suspect.own.time > suspect.caused();
  const bool is_stuck = is_overhead && std::ranges::any_of(report_.open_calls, [&](const OpenCall& call) {
                          return call.thread == suspect.own.worst.thread && call.name == activity.name &&
                                 call.site == report_.site(activity.site);
                        });
  std::string text;
  if (is_stuck) {
    text = fmt::format("{} takes {}, and had not returned when the trace ended.", subject, time_text(suspect.own.time));
  } else if (is_overhead) {
    // Where the other end is missing, waiting cannot be told from the rest of a call.
    text = fmt::format("{} takes {}{}", subject, time_text(suspect.own.time),
                       is_whole_ ? " apart from waiting" : ", which may hold waits that the trace does not show");
    text += 10 * suspect.caused() > suspect.own.time ? fmt::format(", and holds others up for {}.", caused) : ".";
  } else if (suspect.is_serial()) {
    text = fmt::format("{} runs on {} while the other threads idle for {}.", subject, culprits(suspect), caused);
  } else {
    text = fmt::format("{} {} on {}, so others wait {} {}.", subject,
                       suspect.main_kind() == WaitKind::omp_lock ? "holds a lock" : "takes longer", culprits(suspect),
                       caused, where);
  }
  Finding result = finding(text,
                           is_stuck                         ? "Run 'hpctrace where' to see what it was waiting for."
                           : activity.kind == Kind::unknown ? "Trace again with nothing left out."
                           : activity.kind == Kind::call    ? advice_on_call(suspect)
                                                            : advice_on_work(suspect),
                           suspect.cost());
  result.site = activity.site;
  result.worst = is_overhead ? suspect.own.worst : suspect.worst;
  return result;
}

// For a run in which little time goes to waiting.
Finding Writer::on_balance(Time lost) const {
  if (diagnosis_.threads.size() == 1)
    return finding("There is only one thread to look at, and it hardly waits.", "", lost);
  if (!is_whole_) return finding("What was recorded shows little waiting, but the trace is not whole.", "", lost);
  if (diagnosis_.load_balance.value_or(1) >= 1 - 2 * notable) {
    return finding(
        fmt::format("The run is balanced: waiting takes {:.1f}% of the threads' time.", 100 * share_of(lost)),
        "To speed it up, work on the top of the critical path.", lost);
  }
  const ThreadTime& busiest =
      *std::ranges::max_element(diagnosis_.threads, {}, [](auto& one) { return one.parts.work; });
  const double spare = static_cast<double>(diagnosis_.parts.work.count()) * (1 / *diagnosis_.load_balance - 1);
  return finding(
      fmt::format("Work is uneven, though few waits show: thread {} of rank {} has {:.1f} times the mean.",
                  busiest.lifetime.thread.thread, busiest.lifetime.thread.rank, 1 / *diagnosis_.load_balance),
      "Share the work at the top of the critical path more evenly.", Time(static_cast<Time::rep>(spare)));
}

std::vector<Finding> Writer::findings() const {
  const TimeParts& parts = diagnosis_.parts;
  if (parts.recorded() == Time{}) return {};
  const Time lost = parts.mpi_wait + parts.openmp_wait + parts.idle;
  const bool waits_little = share_of(lost) < notable;
  std::vector<Finding> found;
  for (const Suspect& suspect : suspects_of(diagnosis_)) {
    const bool is_needed = found.empty() && !waits_little;
    if (found.size() == most_findings) break;
    if (is_needed || share_of(suspect.cost()) >= (waits_little ? notable : worth_a_mention))
      found.push_back(on_suspect(suspect));
  }
  if (diagnosis_.tracer_share >= notable) {
    found.push_back(finding(fmt::format("Recording itself costs about {}, which inflates the short calls.",
                                        time_text(diagnosis_.tracer_time)),
                            "Leave out the most frequent events with 'hpctrace run --exclude'.",
                            diagnosis_.tracer_time));
  }
  std::ranges::stable_sort(found, std::greater{}, &Finding::cost);
  const bool has_verdict = waits_little && (is_whole_ || found.empty());
  found.resize(std::min(found.size(), most_findings - (has_verdict ? 1 : 0)));
  if (has_verdict) found.insert(found.begin(), on_balance(lost));
  return found;
}

}  // namespace

std::vector<Finding> findings_of(const Report& report) { return Writer(report).findings(); }

}  // namespace hpctrace::analysis
