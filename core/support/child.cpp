#include "core/support/child.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/support/text.hpp"

namespace hpctrace {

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
