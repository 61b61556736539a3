// A test's own folder, in which it runs shell commands as a user would.
//
// `hpctrace` is in PATH. $PREFIX is the tree it lies in, $LIBRARY is libhpctrace.so, $SOURCE is the project's source,
// and $MPICH, $OPENMPI and $PLAIN are the folders of the traced programs; each MPI's holds its mpiexec.
#pragma once

#include <gmock/gmock.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "core/support/child.hpp"
#include "core/support/environment.hpp"

namespace hpctrace::test {

using nlohmann::json;
using namespace std::chrono_literals;

// For a launcher that starts hpctrace itself. Both MPIs leak in plug-ins that they unload, where no suppression can
// name them.
inline std::string without_leak_check(const std::string& command) {
  return "env ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 " + command;
}

// AddressSanitizer reserves more address space than any cap allows, and needs descriptors of its own. Nor does it
// follow the command to the larger stack that it takes.
inline bool can_run_under(std::string_view ulimit) {
  return !SANITIZED || (ulimit.find("-v ") == std::string_view::npos && ulimit != "-n 5" && ulimit != "-s 64");
}

struct Result {
  int status = 0;
  std::string out;
  std::string err;
};

// A command that runs on while the test acts. It is killed, with its process group, when dropped.
class Running {
 public:
  Running(const std::string& command, const fs::path& folder, const Environment& environment);
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running();

  [[nodiscard]] pid_t pid() const { return child_.pid(); }
  // What it has printed so far.
  [[nodiscard]] Result peek() const;
  // Past the deadline, the test fails.
  Result wait(std::chrono::seconds deadline = 120s);

 private:
  std::string command_;
  Descriptor out_;
  Descriptor err_;
  Child child_;
};

class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  // Fails the test if a process or a shared-memory file is left, or if any process wrote a sanitizer's report.
  ~Sandbox();

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] const fs::path& shared_memory() const { return shared_memory_; }
  void set(std::string_view variable, std::string_view value) { environment_.set(variable, value); }

  [[nodiscard]] Running start(const std::string& command) const { return {command, path_, environment_}; }
  [[nodiscard]] Result run(const std::string& command) const { return start(command).wait(); }
  // Fails the test unless the command succeeds.
  Result must(const std::string& command) const;  // NOLINT(*-use-nodiscard)
  [[nodiscard]] json report(const std::string& trace = "trace") const;

  // The live processes that this sandbox's commands started, whose program has this name. All of them without one.
  [[nodiscard]] std::vector<pid_t> processes(std::string_view program = {}) const;

 private:
  fs::path path_;
  fs::path shared_memory_;
  fs::path sanitizer_reports_;
  Environment environment_;
};

// False if the condition has not come true by the deadline.
bool eventually(const std::function<bool()>& condition, std::chrono::seconds deadline = 60s);

fs::path source_folder();
fs::path programs_folder();

}  // namespace hpctrace::test
