// Slurm kills all that is left of a step on a node once its tasks there have ended, and a rank that crashes cannot wait
// for the collector. So the process that Slurm started becomes a shepherd, and the program runs as its child.
// core/loader/task.cpp makes the two, and cli/shepherd/ is the shepherd. This header needs only libc.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace hpctrace {

inline constexpr const char* shepherd_program = "hpctrace-shepherd";
// Its name in /proc while its program runs, and afterwards.
inline constexpr const char* shepherd_of_program = "hpctrace-task";
inline constexpr const char* shepherd_at_end = "hpctrace-drain";

class ProcessState {
 public:
  explicit ProcessState(pid_t pid) {
    static_cast<void>(std::snprintf(line_.data(), line_.size(), "/proc/%d/stat", pid));
    const int file = open(line_.data(), O_RDONLY | O_CLOEXEC);
    line_ = {};
    if (file < 0) return;
    char* end = read(file, line_.data(), line_.size() - 5) > 0 ? std::strrchr(line_.data(), ')') : nullptr;
    close(file);
    if (end == nullptr) return;
    *end = '\0';
    state_ = end[2];
    parent_ = static_cast<pid_t>(std::strtol(end + 3, nullptr, 10));
  }

  [[nodiscard]] const char* name() const {
    const char* bracket = std::strchr(line_.data(), '(');
    return bracket != nullptr ? bracket + 1 : "";
  }
  [[nodiscard]] bool is_named(const char* prefix) const {
    return std::strncmp(name(), prefix, std::strlen(prefix)) == 0;
  }
  [[nodiscard]] bool is_alive() const { return state_ != 'Z' && state_ != 'X'; }
  [[nodiscard]] bool is_stopped() const { return state_ == 'T' || state_ == 't'; }
  [[nodiscard]] pid_t parent() const { return parent_; }

 private:
  std::array<char, 128> line_{};
  char state_ = 'X';
  pid_t parent_ = 0;
};

inline bool has_shepherd() {
  for (pid_t ancestor = getppid(); ancestor > 0;) {
    const ProcessState state(ancestor);
    if (state.is_named(shepherd_of_program)) return true;
    ancestor = state.parent();
  }
  return false;
}

}  // namespace hpctrace
