#include "core/job/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "core/support/file.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

auto getenv_of(const Environment& environment) {
  return [&environment](std::string_view name) -> const char* {
    for (const std::string& entry : environment.entries()) {
      if (entry.starts_with(name) && entry[name.size()] == '=') return &entry[name.size() + 1];
    }
    return nullptr;
  };
}

std::string identity_of(pid_t pid) {
  const std::string boot = read_file("/proc/sys/kernel/random/boot_id").value_or(host_name());
  const auto status = status_of(pid);
  return std::string(trim(boot)) + " " + std::to_string(pid) + " " + (status ? status->start_time : "");
}

bool is_same_rank(const Launcher& launcher, const Environment& one, const Environment& other) {
  for (const Launcher::Names& names : {launcher.marks, launcher.rank, launcher.size}) {
    for (const char* name : names) {
      if (name != nullptr && one.get(name) != other.get(name)) return false;
    }
  }
  return true;
}

struct Parent {
  const Launcher* launcher;
  pid_t daemon;
};

// The nearest ancestor that lacks what some launcher gave us is that launcher's daemon. Scripts may stand in between.
Parent find_daemon(const std::vector<const Launcher*>& candidates, const Environment& environment) {
  for (pid_t ancestor = getppid();;) {
    const Environment theirs = Environment::of(ancestor);
    const auto status = ancestor > 1 ? status_of(ancestor) : std::nullopt;
    for (const Launcher* launcher : candidates) {
      if (!status || !is_same_rank(*launcher, theirs, environment)) return {launcher, ancestor};
    }
    ancestor = status.value_or(ProcessStatus{}).parent;
  }
}

std::string job_name(const Parent& parent, const Environment& environment) {
  const std::vector<std::string> words = command_line_of(parent.daemon);
  std::string job;
  for (const char* name : parent.launcher->job) {
    if (name == nullptr) break;
    const auto option = std::ranges::find(words, std::string_view(name));
    const auto value = name[0] == '-' && words.end() - option > 1 ? option[1] : environment.get(name);
    if (value) job += (job.empty() ? "" : " ") + printable(*value);
  }
  return job;
}

Wireup wireup_of(const Launcher& launcher, const Environment& environment) {
  if (launcher.wireup != Wireup::none) return launcher.wireup;
  return environment.get("PMI_RANK") ? Wireup::pmi : environment.get("PMIX_RANK") ? Wireup::pmix : Wireup::none;
}

}  // namespace

std::optional<int> launched_rank(const Environment& environment) {
  const Launcher* launcher = launcher_in(getenv_of(environment));
  return launcher != nullptr ? std::optional(number_in(launcher->rank, getenv_of(environment))) : std::nullopt;
}

int launched_ranks(const Environment& environment) {
  const Launcher* launcher = launcher_in(getenv_of(environment));
  return launcher != nullptr ? std::max(number_in(launcher->size, getenv_of(environment)), 1) : 1;
}

bool kills_stragglers(const Environment& environment) {
  const Launcher* launcher = launcher_in(getenv_of(environment));
  return launcher != nullptr && (!launcher->waits_for_output || environment.get("SLURM_JOB_ID"));
}

Launch Launch::of_this_process(const Environment& environment) {
  const auto get = getenv_of(environment);
  std::vector<const Launcher*> candidates;
  for (const Launcher& launcher : launchers) {
    if (has_variables_of(launcher, get)) candidates.push_back(&launcher);
  }
  if (launcher_in(get) == nullptr) return {.job = identity_of(getpid())};
  if (candidates.empty()) candidates.push_back(&unknown_launcher);

  const Parent parent = find_daemon(candidates, environment);
  const std::string job = job_name(parent, environment);
  return {.launcher = parent.launcher,
          .wireup = wireup_of(*parent.launcher, environment),
          .rank = number_in(parent.launcher->rank, get),
          .ranks = std::max(number_in(parent.launcher->size, get), 0),
          .daemon = parent.daemon,
          .job = job.empty() ? identity_of(parent.daemon) : job,
          .is_job_unnamed = job.empty()};
}

bool has_other_ranks(pid_t daemon, const std::set<int>& seen) {
  // Orphans go to process 1, so its children say nothing about a job.
  return daemon > 1 && std::ranges::any_of(children_of(daemon), [&](pid_t child) {
           const auto rank = launched_rank(Environment::of(child));
           return rank && !seen.contains(*rank);
         });
}

}  // namespace hpctrace
