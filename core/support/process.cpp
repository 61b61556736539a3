#include "core/support/process.hpp"

#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>

#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

fs::path proc_file(pid_t pid, std::string_view name) { return fs::path("/proc") / std::to_string(pid) / name; }

std::vector<std::string> null_separated(const fs::path& path) {
  const std::string content = read_file(path).value_or("");
  const auto words = split(content, std::string_view("\0", 1));
  return {words.begin(), words.end()};
}

}  // namespace

std::optional<ProcessStatus> status_of(pid_t pid) {
  const std::string line = read_file(proc_file(pid, "stat")).value_or("");
  const auto after_name = line.rfind(')');
  if (after_name == std::string::npos) return std::nullopt;
  const auto fields = split(std::string_view(line).substr(after_name + 1), " ");
  constexpr std::size_t start_time = 19;
  if (fields.size() <= start_time) return std::nullopt;
  return ProcessStatus{.parent = parse_number<pid_t>(fields[1]).value_or(0),
                       .start_time = std::string(fields[start_time]),
                       .zombie = fields[0] == "Z"};
}

std::vector<std::string> command_line_of(pid_t pid) { return null_separated(proc_file(pid, "cmdline")); }

std::vector<std::string> environment_entries_of(pid_t pid) { return null_separated(proc_file(pid, "environ")); }

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    const auto pid = parse_number<pid_t>(entry.path().filename().native());
    if (!pid) continue;
    const auto status = status_of(*pid);
    if (status && status->parent == parent && !status->zombie) children.push_back(*pid);
  }
  return children;
}

std::size_t usable_cpus() {
  cpu_set_t cpus{};
  const int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : get_nprocs();
  return static_cast<std::size_t>(std::max(count, 1));
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name[0] == '\0' ? "localhost" : name.data();
}

std::uint64_t random_id() {
  std::random_device source;
  return (std::uint64_t{source()} << 32) | source();
}

}  // namespace hpctrace
