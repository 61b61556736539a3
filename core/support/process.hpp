// What Linux tells about processes and the machine that they run on.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hpctrace {

struct ProcessStatus {
  pid_t parent = 0;
  // With the pid, this tells a process from any other since boot.
  std::string start_time;
  bool zombie = false;
};

std::optional<ProcessStatus> status_of(pid_t pid);
std::vector<std::string> command_line_of(pid_t pid);
std::vector<std::string> environment_entries_of(pid_t pid);
std::vector<pid_t> children_of(pid_t parent);
std::size_t usable_cpus();
std::string host_name();
std::uint64_t random_id();

}  // namespace hpctrace
