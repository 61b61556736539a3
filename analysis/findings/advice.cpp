#include "analysis/findings/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/events/mpi_meanings.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::analysis::findings {
namespace {

using Kind = Finding::Kind;
using mpi::Role;
using mpi::Timing;
using namespace std::chrono_literals;

// From this size on, a transfer's time goes with its bytes.
constexpr std::uint64_t large_transfer = 16 << 10;
// Calls or constructs on each rank, from which their number is what matters.
constexpr std::uint64_t many = 200;
// Beyond this, a call that moves next to nothing has been off its core.
constexpr Time slow_call = 200us;

constexpr std::string_view check_cores =
    "With a core for each rank and thread, this takes microseconds. Check their number and binding.";

Advice only(std::string_view action) { return {.action = std::string(action)}; }

// Samples tell whether the threads had cores.
std::string_view on_slow_calls(const Facts& facts, const Problem& problem) {
  const Overhead& own = problem.top().own;
  return !facts.diagnosis.is_sampled || 10 * own.without_core > own.time ? check_cores : "";
}

// Whether it is the number of its calls that costs, rather than a few long ones.
bool has_many_calls(const Facts& facts, const Problem& problem, std::uint64_t count) {
  return count >= many * facts.ranks && 2 * problem.top().own.worst.length() < problem.own_time();
}

// The call in which most of this kind of waiting is done.
mpi::Meaning waiting_call(const Facts& facts, WaitKind kind) {
  const auto found = std::ranges::find(facts.diagnosis.waits, kind, &WaitTotal::kind);
  return found == facts.diagnosis.waits.end() ? mpi::Meaning{} : mpi::meaning_of(found->name);
}

Advice on_late_ranks(const Facts& facts, const Problem& problem) {
  if (problem.is_on_all_ranks)
    return only("The late rank keeps changing. Even out each step's work, or let the ranks meet less often.");
  const Activity& top = problem.top().activity;
  const Role next = top.name.starts_with("MPI_") ? mpi::meaning_of(top.name).role : Role::plain;
  const WaitKind wait = problem.main_wait();
  std::string other;
  if (wait == WaitKind::late_sender && next == Role::send) {
    other = ", or send before doing it if the data is ready";
  } else if (wait == WaitKind::late_receiver && (next == Role::receive || next == Role::matched_receive)) {
    other = ", or post the receive before it with MPI_Irecv";
  } else if (wait == WaitKind::late_receiver && waiting_call(facts, wait).role == Role::send) {
    other = ", or let the others go on with MPI_Isend";
  } else if (wait == WaitKind::late_progress) {
    other = ". Transfers stand still during it: calling MPI_Test or MPI_Iprobe there lets them advance";
  }
  return only("Share this work more evenly among the ranks" + other + ".");
}

Advice on_late_threads(const Problem& problem) {
  static const std::map<std::string_view, std::string_view> by_construct{
      {"static_loop", "Use schedule(dynamic) on this loop, or OMP_SCHEDULE=dynamic if it has schedule(runtime)."},
      {"loop", "If its schedule is static, use schedule(dynamic), or OMP_SCHEDULE=dynamic with schedule(runtime)."},
      {"dynamic_loop", "Use smaller chunks, or put the longest iterations first."},
      {"guided_loop", "A guided schedule begins with large chunks. Use schedule(dynamic)."},
      {"other_loop", "Choose the schedule yourself: schedule(dynamic) evens out unequal iterations."},
      {"distribute", "Give the teams smaller chunks with dist_schedule."},
      {"sections", "Split the longest section, or turn the sections into tasks."},
      {"task", "Split the longest tasks, or create them first."},
      {"ordered", "Threads pass this section one at a time, so the last is late. Move work out of it."},
      {"critical", "Threads pass this section one at a time, so the last is late. Move work out of it."},
      {"lock", "Threads hold this lock one at a time, so the last is late. Hold it for less time."},
      {"nest_lock", "Threads hold this lock one at a time, so the last is late. Hold it for less time."},
      {"taskloop", "The team waits while these tasks are made. Make fewer, with a larger grainsize."},
      {"single", "One thread works here while its team waits. Share the work, as a loop or as tasks."},
      {"masked", "One thread works here while its team waits. Share the work, as a loop or as tasks."},
      {"parallel", "Share the region's work more evenly. If it is a loop, use schedule(dynamic)."}};
  const Activity& top = problem.top().activity;
  if (top.kind == Activity::Kind::kernel) return only("Give this kernel's policy Kokkos::Schedule<Kokkos::Dynamic>.");
  const auto found = top.kind == Activity::Kind::construct ? by_construct.find(top.name) : by_construct.end();
  return only(found != by_construct.end() ? found->second : "Share this work more evenly among the threads.");
}

Advice on_serial_code(const Problem& problem) {
  const Activity& top = problem.top().activity;
  if (top.kind == Activity::Kind::kernel) return only("This kernel runs on one thread. Check its execution space.");
  if (top.kind == Activity::Kind::construct && (top.name == "parallel" || shares_work(top) || top.name == "task"))
    return only("This runs on fewer threads than its rank has. Check the region's num_threads and if clauses.");
  return only("Put this code in a parallel region, or run more ranks with fewer threads each.");
}

Advice on_device(const Problem& problem) {
  switch (problem.top().activity.kind) {
    case Activity::Kind::device_wait:
      return only("The trace does not show what the device ran meanwhile. Give the host other work before it waits.");
    case Activity::Kind::device_start:
      return only("The device idles between short operations. Merge them, launch them as a graph, or wait less often.");
    case Activity::Kind::device_copy:
      return only("Keep the data on the device, or copy it from pinned memory on a stream of its own.");
    default:
      return only(problem.is_on_all_ranks ? "Speed this kernel up, or give the host other work while it runs."
                                          : "Share this kernel's work more evenly among the ranks.");
  }
}

Advice on_lock(const Problem& problem) {
  const std::string& name = problem.top().activity.name;
  if (name.starts_with("ordered"))
    return only("Move work out of the ordered section, or put the results in order later.");
  if (name.starts_with("atomic")) return only("Use a reduction, or add up in a private variable first.");
  if (problem.top().activity.kind == Activity::Kind::call)
    return only("Taking the lock costs more than the work under it. Use a reduction, an atomic or per-thread data.");
  return only("Hold the lock for less time, or replace it with a reduction or per-thread data.");
}

Advice on_runtime(const Facts& facts, const Problem& problem) {
  const Facts::Count regions = facts.constructs("parallel");
  const Facts::Count tasks = facts.constructs("task");
  const std::string_view summed = facts.ranks > 1 ? ", summed over ranks," : "";
  const auto too_small = [&](const Facts::Count& all, std::string_view what, std::string_view action) {
    return Advice{
        fmt::format("{} {}{} last {} on average.", with_commas(all.count), what, summed, time_text(all.mean())),
        std::string(action), true};
  };
  const auto members = static_cast<std::uint64_t>(static_cast<double>(regions.count) * facts.threads_per_rank());
  if (tasks.count >= std::max(many * facts.ranks, members) && tasks.mean() < 100us)
    return too_small(tasks, "tasks", "Make fewer and larger tasks: raise the grainsize, or stop splitting sooner.");
  if (regions.count >= many * facts.ranks && regions.mean() < 1ms) {
    return too_small(
        regions, "parallel regions",
        facts.threads == facts.ranks
            ? "Each has only one thread. Merge neighbouring regions, or build without OpenMP."
            : "Merge neighbouring regions into one, and run the smallest on one thread with an if clause.");
  }
  const Suspect& top = problem.top();
  if (top.own.count > 0 && top.own.time / top.own.count > slow_call) return only(on_slow_calls(facts, problem));
  if (top.own.count < many * facts.threads) return {};
  if (top.activity.name == "explicit_barrier") return only("Remove the barriers that nothing needs.");
  if (top.activity.name == "workshare_barrier" || top.activity.name == "implicit_barrier")
    return only("Add nowait to the constructs whose results the next one does not need.");
  return top.activity.name == "reduction" ? only("Reduce fewer or smaller variables, or less often.") : Advice{};
}

std::uint64_t mean_size(const Volumes::Amount& amount) {
  return (amount.sent + amount.received) / std::max<std::uint64_t>(amount.count, 1);
}

template <class Table>
Volumes::Amount total_of(const Table& table) {
  Volumes::Amount sum;
  for (const auto& [key, one] : table) sum = {sum.count + one.count, sum.sent + one.sent, sum.received + one.received};
  return sum;
}

Advice on_files(const Facts& facts, const Problem& problem) {
  const Suspect& top = problem.top();
  const mpi::Meaning& meaning = mpi::meaning_of(top.activity.name);
  if (meaning.role != Role::file_access) {
    if (top.own.count < 10 * facts.ranks) return {};
    return only(meaning.operation == "File_sync" ? "Sync less often." : "Open each file once, and set its view once.");
  }
  const Volumes::Amount all = total_of(facts.volumes.files);
  const std::uint64_t size = mean_size(all);
  Advice advice{fmt::format("An access moves {} on average.", format_bytes(size))};
  if (size >= 1 << 20) {
    advice.action = meaning.operation.starts_with("File_i") || meaning.is_split
                        ? "Read and write less, or less often."
                        : "Read and write less, or overlap it with work through non-blocking calls.";
  } else if (all.count >= 10 * facts.ranks) {
    advice.action = meaning.is_gathering() || facts.ranks == 1
                        ? "Read and write in larger pieces."
                        : "Read and write in larger pieces, or with collective calls.";
  }
  return advice;
}

// `all` are the transfers that took `time`.
Advice on_transfers(const Facts& facts, const Problem& problem, std::string_view noun, const Volumes::Amount& all,
                    Time time, bool could_overlap) {
  if (all.count == 0) return {};
  const std::uint64_t size = mean_size(all);
  Advice advice{fmt::format("A {} moves {} on average.", noun, format_bytes(size))};
  if (size >= large_transfer) {
    advice.action =
        could_overlap ? "Move less data, or overlap it with work through non-blocking calls." : "Move less data.";
  } else if (time / all.count > slow_call) {
    advice.action = on_slow_calls(facts, problem);
  } else if (has_many_calls(facts, problem, all.count)) {
    advice.action = fmt::format("The {}s are many and small. Combine them, or do more work between them.", noun);
  }
  return advice;
}

// It goes by the costliest place alone.
Advice on_operations(const Facts& facts, const Problem& problem, const mpi::Meaning& meaning) {
  const Suspect& top = problem.top();
  if (top.activity.site >= facts.volumes_by_site.size()) return {};
  const bool blocks = meaning.timing == Timing::blocking &&
                      (meaning.sends() || meaning.role == Role::receive || meaning.role == Role::collective);
  const bool uses_requests = std::ranges::any_of(
      problem.suspects, [](const Suspect& one) { return mpi::meaning_of(one.activity.name).role == Role::complete; });
  return on_transfers(facts, problem, meaning.role == Role::collective ? "call" : "message",
                      facts.volumes_by_site[top.activity.site], top.own.time, blocks && !uses_requests);
}

Advice on_calls(const Facts& facts, const Problem& problem) {
  const mpi::Meaning& meaning = mpi::meaning_of(problem.top().activity.name);
  const std::uint64_t count = std::max<std::uint64_t>(problem.own_count(), 1);
  const bool are_many = has_many_calls(facts, problem, count);
  if (meaning.group == "point-to-point") return on_operations(facts, problem, meaning);
  if (meaning.group == "one-sided") {
    const Volumes::Amount all = total_of(facts.volumes.one_sided);
    if (makes_window(meaning))
      return problem.top().own.count >= 10 * facts.ranks ? only("Make each window once, and keep it.") : Advice{};
    return on_transfers(facts, problem, "one-sided call", all, problem.own_time(), false);
  }
  if (meaning.group == "communicators")
    return count >= 10 * facts.ranks ? only("Make each communicator once, and keep it.") : Advice{};
  if (meaning.role != Role::collective) return are_many ? only("Call it less often.") : Advice{};
  if (meaning.pattern == mpi::Pattern::barrier) {
    if (problem.own_time() / count > slow_call) return only(on_slow_calls(facts, problem));
    return are_many ? only("Remove the barriers that nothing needs: messages and collectives keep their own order.")
                    : Advice{};
  }
  return on_operations(facts, problem, meaning);
}

}  // namespace

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

Advice advice_on(const Facts& facts, const Problem& problem) {
  switch (problem.kind) {
    case Kind::imbalance: return problem.is_among_ranks ? on_late_ranks(facts, problem) : on_late_threads(problem);
    case Kind::serial: return on_serial_code(problem);
    case Kind::device: return on_device(problem);
    case Kind::lock: return on_lock(problem);
    case Kind::runtime: return on_runtime(facts, problem);
    case Kind::communication: return facts.hides_waits || problem.is_polling() ? Advice{} : on_calls(facts, problem);
    case Kind::io: return on_files(facts, problem);
    case Kind::startup: return only("This cost is fixed. Trace a longer run.");
    default:
      return facts.is_whole || !facts.integrity.unseen.empty() ? Advice{} : only("Trace again with nothing left out.");
  }
}

}  // namespace hpctrace::analysis::findings
