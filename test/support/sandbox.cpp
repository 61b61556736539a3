#include "test/support/sandbox.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace::test {
namespace {

// Every process that a sandbox starts inherits it, however it detaches itself.
constexpr std::string_view marker = "TEST_SANDBOX";

fs::path make_folder(const fs::path& parent) {
  std::string name = parent / "hpctrace-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_on("create a folder in", parent);
  fs::permissions(name, fs::perms::all);  // Some tests run as another user.
  return name;
}

Descriptor make_log() {
  Descriptor log(memfd_create("log", MFD_CLOEXEC));
  fcntl(log.get(), F_SETFL, O_APPEND);
  return log;
}

std::string content(const Descriptor& file) { return std::string(Mapping(file, Mapping::Access::read).bytes()); }

}  // namespace

Running::Running(const std::string& command, const fs::path& folder, const Environment& environment)
    : command_(command), out_(make_log()), err_(make_log()), child_([&] {
        setpgid(0, 0);
        dup2(open_file("/dev/null", O_RDONLY).get(), STDIN_FILENO);
        dup2(out_.get(), STDOUT_FILENO);
        dup2(err_.get(), STDERR_FILENO);
        fs::current_path(folder);
        return execle("/bin/bash", "bash", "-c", command.c_str(), nullptr, exec_array(environment.entries()).data());
      }) {}

Running::~Running() {
  if (!child_.poll()) kill(-pid(), SIGKILL);
}

Result Running::peek() const { return {.out = content(out_), .err = content(err_)}; }

Result Running::wait(std::chrono::seconds deadline) {
  if (!eventually([this] { return child_.poll().has_value(); }, deadline)) {
    ADD_FAILURE() << "still running at the deadline: " << command_ << "\n" << peek().err;
    kill(-pid(), SIGKILL);
  }
  const int status = child_.wait();
  return {status, content(out_), content(err_)};
}

Sandbox::Sandbox()
    : path_(make_folder(fs::temp_directory_path())),
      shared_memory_(make_folder("/dev/shm")),
      sanitizer_reports_(make_folder(fs::temp_directory_path())),
      environment_(Environment::current()) {
  const fs::path prefix = BUILD_FOLDER;
  environment_.prepend("PATH", prefix / "bin");
  set(marker, path_.native());
  set("PREFIX", prefix.native());
  set("LIBRARY", (prefix / "lib/libhpctrace.so").native());
  set("SOURCE", SOURCE_FOLDER);
  set("CMAKE", CMAKE_PROGRAM);
  set("MPICH", (programs_folder() / "mpich").native());
  set("OPENMPI", (programs_folder() / "openmpi").native());
  set("PLAIN", (programs_folder() / "plain").native());
  environment_.unset("DEBUGINFOD_URLS");
  set("HPCTRACE_SHM_DIR", shared_memory_.native());
  set("TMPDIR", path_.native());
  // Nobody reads the collector's exit status, and a test may expect a command to fail.
  environment_.prepend("ASAN_OPTIONS", "handle_abort=1:log_path=" + (sanitizer_reports_ / "report").string());
  environment_.prepend("UBSAN_OPTIONS", "print_stacktrace=1");
  // There may be more ranks and threads than cores.
  set("OMP_WAIT_POLICY", "passive");
  set("OMPI_MCA_mpi_yield_when_idle", "1");
  set("OMPI_MCA_rmaps_base_oversubscribe", "1");
  set("OMPI_MCA_hwloc_base_binding_policy", "none");
  set("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe");
  set("OMPI_ALLOW_RUN_AS_ROOT", "1");
  set("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
  set("OMPI_MCA_btl", "^tcp,openib,ofi,uct");
}

Sandbox::~Sandbox() {
  eventually([this] { return processes().empty(); }, 10s);
  for (const pid_t pid : processes()) {
    ADD_FAILURE() << "left running: " << testing::PrintToString(command_line_of(pid));
    kill(pid, SIGKILL);
  }
  std::error_code ignored;
  EXPECT_TRUE(fs::is_empty(shared_memory_, ignored)) << "shared memory was left behind";
  for (const auto& report : fs::directory_iterator(sanitizer_reports_, ignored))
    ADD_FAILURE() << "a sanitizer reported:\n" << read_file(report).value_or("");
  for (const fs::path& folder : {shared_memory_, sanitizer_reports_, path_}) fs::remove_all(folder, ignored);
}

Result Sandbox::must(const std::string& command) const {
  Result result = run(command);
  EXPECT_EQ(result.status, 0) << command << "\n" << result.out.substr(0, 2000) << result.err;
  return result;
}

json Sandbox::report(const std::string& trace) const {
  const std::string command = "hpctrace report --json " + shell_word(trace);
  const std::string on_all_cores = must(command).out;
  // So every test is also one of sharing the work.
  if (fs::exists(path_ / trace / "ctf")) {
    EXPECT_TRUE(must("taskset -c " + std::to_string(sched_getcpu()) + " " + command).out == on_all_cores);
  }
  return json::parse(on_all_cores);
}

std::vector<pid_t> Sandbox::processes(std::string_view program) const {
  std::vector<pid_t> found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    const auto pid = parse_number<pid_t>(entry.path().filename().native());
    if (!pid || Environment::of(*pid).get(marker) != path_.native()) continue;
    if (program.empty() || fs::read_symlink(entry.path() / "exe", ignored).filename() == program) found.push_back(*pid);
  }
  return found;
}

bool eventually(const std::function<bool()>& condition, std::chrono::seconds deadline) {
  for (const auto end = std::chrono::steady_clock::now() + deadline; !condition(); usleep(5000)) {
    if (std::chrono::steady_clock::now() > end) return false;
  }
  return true;
}

fs::path source_folder() { return SOURCE_FOLDER; }
fs::path programs_folder() { return fs::path(BUILD_FOLDER) / "programs"; }

}  // namespace hpctrace::test
