#include "core/support/process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <random>

#include "core/support/text.hpp"

namespace hpctrace {
namespace {

fs::path proc_file(pid_t pid, std::string_view name) { return fs::path("/proc") / std::to_string(pid) / name; }

std::vector<std::string> null_separated(const fs::path& path) {
  const std::string content = read_file(path).value_or("");
  const auto words = split(content, std::string_view("\0", 1));
  return {words.begin(), words.end()};
}

bool defines(std::string_view entry, std::string_view name) {
  return entry.starts_with(name) && entry.substr(name.size()).starts_with('=');
}

}  // namespace

Environment Environment::current() {
  Environment environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    environment.entries_.emplace_back(*entry);
  return environment;
}

Environment Environment::of(pid_t pid) {
  Environment environment;
  environment.entries_ = null_separated(proc_file(pid, "environ"));
  return environment;
}

std::optional<std::string> Environment::get(std::string_view name) const {
  for (const std::string& entry : entries_) {
    if (defines(entry, name)) return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

void Environment::set(std::string_view name, std::string_view value) {
  unset(name);
  entries_.push_back(std::string(name).append("=").append(value));
}

void Environment::unset(std::string_view name) {
  std::erase_if(entries_, [name](const std::string& entry) { return defines(entry, name); });
}

void Environment::prepend(std::string_view name, const std::string& item) {
  const std::string others = get(name).value_or("");
  set(name, others.empty() ? item : item + ":" + others);
}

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

std::optional<fs::path> find_program(const std::string& name) {
  const auto runnable = [](const fs::path& path) {
    std::error_code ignored;
    return access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored);
  };
  if (name.find('/') != std::string::npos) return runnable(name) ? std::optional<fs::path>(name) : std::nullopt;
  const std::string search_path = Environment::current().get("PATH").value_or("/bin:/usr/bin");
  for (const std::string_view folder : split(search_path, ":")) {
    if (fs::path path = fs::path(folder) / name; runnable(path)) return path;
  }
  return std::nullopt;
}

std::vector<char*> exec_array(const std::vector<std::string>& words) {
  std::vector<char*> array;
  array.reserve(words.size() + 1);
  for (const std::string& word : words) array.push_back(const_cast<char*>(word.c_str()));
  array.push_back(nullptr);
  return array;
}

Child::Child(const std::function<int()>& body) : pid_(fork()) {
  if (pid_ < 0) fail_on("start", "a process");
  if (pid_ > 0) return;
  try {
    _exit(body());
  } catch (const std::exception& error) {
    say(error.what());
    _exit(1);
  }
}

Child::~Child() {
  if (poll()) return;
  kill(pid_, SIGKILL);
  wait();
}

std::optional<int> Child::poll() { return reap(WNOHANG); }

int Child::wait() { return reap(0).value_or(1); }

std::optional<int> Child::reap(int options) {
  int status = 0;
  if (!status_ && TEMP_FAILURE_RETRY(waitpid(pid_, &status, options)) != 0) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_;
}

std::string output_of(const std::vector<std::string>& command, const Environment& environment) {
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  Child([&] {
    dup2(output.get(), STDOUT_FILENO);
    dup2(output.get(), STDERR_FILENO);
    execvpe(command.front().c_str(), exec_array(command).data(), exec_array(environment.entries()).data());
    return 127;
  }).wait();
  return std::string(Mapping(output, Mapping::Access::read).bytes());
}

}  // namespace hpctrace
