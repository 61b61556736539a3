// What Linux tells about processes, and the children that we start.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/file.hpp"

namespace hpctrace {

// NAME=VALUE entries, of this process or another.
class Environment {
 public:
  static Environment current();
  // Empty if the process is gone or belongs to another user.
  static Environment of(pid_t pid);

  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);
  // Puts an item at the front of a colon-separated list.
  void prepend(std::string_view name, const std::string& item);
  [[nodiscard]] const std::vector<std::string>& entries() const { return entries_; }

 private:
  std::vector<std::string> entries_;
};

struct ProcessStatus {
  pid_t parent = 0;
  // With the pid, this tells a process from any other since boot.
  std::string start_time;
  bool zombie = false;
};

std::optional<ProcessStatus> status_of(pid_t pid);
std::vector<std::string> command_line_of(pid_t pid);
std::vector<pid_t> children_of(pid_t parent);
std::size_t usable_cpus();
std::string host_name();
std::uint64_t random_id();

// Searches as execvp does.
std::optional<fs::path> find_program(const std::string& name);
// The null-terminated array that exec takes. It points into `words`.
std::vector<char*> exec_array(const std::vector<std::string>& words);

// A forked child, killed and reaped when dropped.
class Child {
 public:
  // `body` returns the child's exit status.
  explicit Child(const std::function<int()>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t pid() const { return pid_; }
  // Both give the status as a shell does: 128 plus the number for a signal.
  std::optional<int> poll();
  int wait();

 private:
  std::optional<int> reap(int options);

  pid_t pid_;
  std::optional<int> status_;
};

// What a command prints on stdout and stderr.
std::string output_of(const std::vector<std::string>& command, const Environment& environment);

}  // namespace hpctrace
