#include "analysis/hang/deaths.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

namespace hpctrace::analysis {
namespace {

// Those that a process brings on itself. All others come from outside, as a rule to the whole job.
const std::map<int, std::string_view> own_signals{{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
                                                  {SIGILL, "SIGILL"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"},
                                                  {SIGSYS, "SIGSYS"},   {SIGXFSZ, "SIGXFSZ"}};

int status_of(int rank, const trace::Integrity& integrity) {
  const auto found = integrity.statuses.find(rank);
  return found == integrity.statuses.end() ? 0 : found->second;
}

// In the order of their weight as evidence: once a rank is gone, MPI may make the others exit.
enum class Evidence : std::uint8_t { abort, crash, exit, exit_in_mpi, none };

Evidence explain(const LastSight& sight, int status, std::string& how) {
  if (!sight.abort.empty()) {
    how = "called " + sight.abort;
    return Evidence::abort;
  }
  if (WIFSIGNALED(status) && own_signals.contains(WTERMSIG(status))) {
    how = fmt::format("got signal {} ({})", WTERMSIG(status), own_signals.at(WTERMSIG(status)));
    return Evidence::crash;
  }
  if (status != 0 && WIFEXITED(status)) {
    how = fmt::format("exited with status {}", WEXITSTATUS(status));
  } else if (sight.skipped_finalize) {
    how = "exited without MPI_Finalize";
  }
  return how.empty() ? Evidence::none : sight.is_in_mpi ? Evidence::exit_in_mpi : Evidence::exit;
}

// Without a status to go by: a few ranks are out of MPI, and all the rest sit in it. SIGKILL says nothing, since
// launchers send it to the survivors as the kernel does to a process that has run out of memory.
std::vector<Death> suspects(const std::vector<LastSight>& ranks, const trace::Integrity& integrity) {
  const std::size_t unfinished = integrity.unfinished_ranks.size();
  std::vector<Death> found;
  for (const LastSight& sight : ranks) {
    if (!integrity.unfinished_ranks.contains(sight.place.rank) || (sight.is_in_mpi && unfinished > 1)) continue;
    const int status = status_of(sight.place.rank, integrity);
    if ((status != 0 && WTERMSIG(status) != SIGKILL) || (!sight.is_awaited && unfinished > 1)) return {};
    found.push_back(sight.place);
  }
  return found.size() <= std::max<std::size_t>(unfinished / 4, 1) ? found : std::vector<Death>();
}

}  // namespace

std::vector<Death> find_deaths(const std::vector<LastSight>& ranks, const trace::Integrity& integrity,
                               bool is_deadlocked) {
  if (integrity.unfinished_ranks.empty()) return {};
  std::vector<Death> deaths;
  Evidence best = Evidence::none;
  for (const LastSight& sight : ranks) {
    Death death = sight.place;
    const Evidence evidence = explain(sight, status_of(death.rank, integrity), death.how);
    if (evidence == Evidence::none || evidence > best) continue;
    if (std::exchange(best, evidence) > evidence) deaths.clear();
    deaths.push_back(std::move(death));
  }
  if (deaths.empty() && !integrity.is_running && !is_deadlocked) deaths = suspects(ranks, integrity);
  std::ranges::stable_sort(deaths, {}, &Death::time);
  return deaths;
}

}  // namespace hpctrace::analysis
