#include "core/loader/task.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/job/launchers.hpp"
#include "core/job/shepherd.hpp"
#include "core/loader/loader.hpp"

namespace hpctrace::loader {
namespace {

using Word = std::array<char, 32>;

Word word_of(const char* prefix, int number) {
  Word word{};
  static_cast<void>(std::snprintf(word.data(), word.size(), "%s%d", prefix, number));
  return word;
}

// Not getenv and setenv: a shell brings its own, which are not ready yet.
char** find_entry(const char* name) {
  const std::size_t length = std::strlen(name);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return entry;
  }
  return nullptr;
}

const char* get(const char* name) {
  char** entry = find_entry(name);
  return entry != nullptr ? *entry + std::strlen(name) + 1 : nullptr;
}

bool is_under_debugger() {
  std::array<char, 512> status{};
  const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  const bool is_read = read(file, status.data(), status.size() - 1) > 0;
  close(file);
  return !is_read || std::strstr(status.data(), "TracerPid:\t0\n") == nullptr;
}

// A folder has two links, and one more for each folder in it.
bool has_other_threads() {
  struct stat threads{};
  return stat("/proc/self/task", &threads) != 0 || threads.st_nlink > 3;
}

bool is_task() { return number_in({"SLURM_TASK_PID"}, get) == getpid(); }

bool has_mpi() {
  const bool is_found = dlsym(RTLD_NEXT, "PMPI_Init") != nullptr;
  dlerror();
  return is_found;
}

bool needs_shepherd() {
  if (get("SLURM_STEP_ID") == nullptr || get("SLURM_TASK_PID") == nullptr || is_slurm_shell(get)) return false;
  // A program that opens us itself is well under way, and a fork would lose any other thread.
  const char* preload = get("LD_PRELOAD");
  if (preload == nullptr || std::strstr(preload, "libhpctrace") == nullptr || has_other_threads()) return false;
  // The tasks of `srun hpctrace report` know each other by their parent.
  if (std::strcmp(ProcessState(getpid()).name(), "hpctrace") == 0) return false;
  // A task's script may have set LD_PRELOAD itself. It waits for its MPI program, and so for a shepherd there.
  const Launcher* launcher = launcher_in(get);
  const bool is_rank = is_task() || (launcher != nullptr && !launcher->waits_for_output && has_mpi());
  return is_rank && !has_shepherd() && !is_under_debugger();
}

// Returns only if it cannot.
void become_shepherd(pid_t program, int gate) {
  Path path = part(shepherd_program);
  Word program_word = word_of("", program);
  Word gate_word = word_of("", gate);
  const std::array<char*, 4> arguments{path.data(), program_word.data(), gate_word.data(), nullptr};
  // What is preloaded is meant for the program.
  char** preload = find_entry("LD_PRELOAD");
  **preload = '_';
  execve(path.data(), arguments.data(), environ);
  **preload = 'L';
}

// The shepherd closes the gate's other end once it is ready.
void become_program(pid_t shepherd, int gate, bool was_task) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  char nothing = 0;
  static_cast<void>(TEMP_FAILURE_RETRY(read(gate, &nothing, 1)));
  if (getppid() != shepherd) static_cast<void>(raise(SIGKILL));
  static Word task_pid;
  task_pid = word_of("SLURM_TASK_PID=", getpid());
  if (was_task) *find_entry("SLURM_TASK_PID") = task_pid.data();
}

void fork_program() {
  const pid_t shepherd = getpid();
  const bool was_task = is_task();
  std::array<int, 2> gate{};
  if (pipe(gate.data()) != 0) return;
  sigset_t all{};
  sigset_t mask{};
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &mask);
  const pid_t program = fork();
  if (program > 0) {
    become_shepherd(program, gate[1]);
    kill(program, SIGKILL);
    waitpid(program, nullptr, 0);
  }
  close(gate[1]);
  if (program == 0) become_program(shepherd, gate[0], was_task);
  close(gate[0]);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
}

}  // namespace

void shepherd_task() {
  if (environ != nullptr && needs_shepherd()) fork_program();
}

}  // namespace hpctrace::loader
