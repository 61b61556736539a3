#include "core/job/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "core/support/file.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

std::optional<int> first_number(const Environment& environment, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto number = parse_number<int>(environment.get(name).value_or(""));
    if (number && *number >= 0) return number;
  }
  return std::nullopt;
}

std::string identity_of(pid_t pid) {
  const std::string boot = read_file("/proc/sys/kernel/random/boot_id").value_or(host_name());
  const auto status = status_of(pid);
  return std::string(trim(boot)) + " " + std::to_string(pid) + " " + (status ? status->start_time : "");
}

// The nearest ancestor that is no part of this rank. Scripts may stand in between.
pid_t find_daemon(const Environment& environment) {
  const auto identity = [](const Environment& of) {
    return std::tuple(launched_rank(of), of.get("PMI_RANK"), of.get("PMIX_RANK"));
  };
  pid_t ancestor = getppid();
  while (ancestor > 1 && identity(Environment::of(ancestor)) == identity(environment)) {
    const auto status = status_of(ancestor);
    if (!status) break;
    ancestor = status->parent;
  }
  return ancestor;
}

std::string job_name(const Environment& environment, pid_t daemon) {
  // Hydra puts no job id in the environment. Its proxies share the address of their mpiexec, and a spawned job
  // has its own group number.
  const std::vector<std::string> words = command_line_of(daemon);
  std::string name;
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i] == "--control-port" || words[i] == "--pgid") name += words[i + 1] + " ";
  }
  if (!name.empty()) return name;
  for (const char* variable : {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "PMI_JOBID"}) {
    name += environment.get(variable).value_or("");
  }
  if (!name.empty()) return name;
  if (const auto step = environment.get("SLURM_STEP_ID"))
    return environment.get("SLURM_JOB_ID").value_or("") + "." + *step;
  return identity_of(daemon);
}

}  // namespace

std::optional<int> launched_rank(const Environment& environment) {
  if (const auto rank = first_number(environment, {"PMI_RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK"})) return rank;
  // Slurm gives a batch script and an interactive shell a rank too.
  const bool is_step = environment.get("SLURM_STEP_ID") && !environment.get("SLURM_PTY_PORT");
  return is_step ? first_number(environment, {"SLURM_PROCID"}) : std::nullopt;
}

int launched_ranks(const Environment& environment) {
  if (!launched_rank(environment)) return 1;
  return first_number(environment, {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1);
}

Launch Launch::of_this_process(const Environment& environment) {
  const auto rank = launched_rank(environment);
  if (!rank) return {.job = identity_of(getpid())};
  const pid_t daemon = find_daemon(environment);
  return {.rank = *rank, .ranks = launched_ranks(environment), .daemon = daemon, .job = job_name(environment, daemon)};
}

bool has_other_ranks(pid_t daemon, const std::set<int>& seen) {
  // Orphans go to process 1, so its children say nothing about a job.
  return daemon > 1 && std::ranges::any_of(children_of(daemon), [&](pid_t child) {
           const auto rank = launched_rank(Environment::of(child));
           return rank && !seen.contains(*rank);
         });
}

}  // namespace hpctrace
