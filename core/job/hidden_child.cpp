#include "core/job/hidden_child.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <vector>

#include "core/support/system_calls.hpp"
#include "core/support/uninterrupted.hpp"

// glibc's other name for clone. ThreadSanitizer intercepts the usual one, takes it for a fork, and aborts.
extern "C" decltype(clone) __clone;  // NOLINT(bugprone-reserved-identifier, cert-dcl*, readability-identifier-naming)

namespace hpctrace {
namespace {

constexpr int sharing_memory = CLONE_VM | CLONE_VFORK;

// On a stack of its own, as the thread's may be tiny. A child that shares our memory has exited or called exec when
// this returns.
template <class Body>
pid_t spawn(int flags, std::vector<char>& stack, Body body) {
  return __clone([](void* own) { return (*static_cast<Body*>(own))(); }, stack.data() + stack.size(), flags, &body);
}

std::vector<char> new_stack() { return std::vector<char>(std::size_t{64} << 10); }

// The program's handlers must not run in a child.
template <class Body>
pid_t spawn_hidden(int flags, Body body) {
  std::vector<char> stack = new_stack();
  const HeldSignals held(~SignalMask{0});
  return spawn(flags, stack, body);
}

int wait_for(pid_t child) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, static_cast<int>(__WALL))) < 0) return -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// In the hidden child. Exec would make that an ordinary child again, so the program runs in a grandchild.
pid_t start_grandchild(std::vector<char>& stack, const std::function<void()>& become, int& failure) {
  setsid();  // Launchers kill whole process groups.
  static_cast<void>(signal(SIGCHLD, SIG_DFL));
  const pid_t grandchild = spawn(sharing_memory | SIGCHLD, stack, [&] {
    become();
    failure = errno;
    return 127;
  });
  if (grandchild < 0) failure = errno;
  return grandchild;
}

int launch(const std::function<void()>& become, bool waits) {
  std::vector<char> stack = new_stack();
  int failure = 0;
  const pid_t child = spawn_hidden(sharing_memory, [&] {
    const pid_t grandchild = start_grandchild(stack, become, failure);
    return grandchild > 0 && (waits || failure != 0) ? wait_for(grandchild) : 0;
  });
  if (child < 0) return -1;
  const int status = wait_for(child);
  errno = failure;
  return failure != 0 ? -1 : status;
}

// An orphan would become this program's own child.
bool adopts_orphans() {
  int is_subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  return is_subreaper != 0 || getpid() == 1;
}

// Then the hidden child stays, as the parent of all that we start. It cannot share our memory, whose end tells the
// collector of ours.
int launch_under_keeper(const std::function<void()>& become) {
  std::vector<char> stack = new_stack();
  const pid_t keeper = spawn_hidden(0, [&] {
    prctl(PR_SET_NAME, "hpctrace-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int failure = 0;
    start_grandchild(stack, become, failure);
    close_from(0);
    while (wait(nullptr) > 0) {
    }
    return 0;
  });
  return keeper < 0 ? -1 : 0;
}

}  // namespace

int start_hidden_program(const std::function<void()>& become) {
  return adopts_orphans() ? launch_under_keeper(become) : launch(become, false);
}

int run_hidden_program(const std::function<void()>& become) { return launch(become, true); }

void with_own_descriptors(const std::function<void()>& work) {
  const Uncancelled guard;
  const pid_t child = spawn_hidden(sharing_memory, [&] {
    close_from(0);
    work();
    return 0;
  });
  if (child > 0) wait_for(child);
}

}  // namespace hpctrace
