// The programs that we start.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/support/environment.hpp"
#include "core/support/file.hpp"

namespace hpctrace {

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
