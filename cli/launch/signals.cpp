#include "cli/launch/signals.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <vector>

#include "core/job/shepherd.hpp"
#include "core/support/child.hpp"
#include "core/support/system_calls.hpp"

namespace hpctrace::launch {
namespace {

using Clock = std::chrono::steady_clock;

// A scheduler signals a job's processes one by one.
constexpr std::chrono::milliseconds time_to_reach_all(100);

sigset_t set_of(int signal) {
  sigset_t set{};
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

bool take_pending(int signal, int milliseconds) {
  const sigset_t set = set_of(signal);
  const timespec patience{.tv_sec = 0, .tv_nsec = milliseconds * 1'000'000L};
  return TEMP_FAILURE_RETRY(sigtimedwait(&set, nullptr, &patience)) == signal;
}

std::vector<siginfo_t> take_all_pending(bool waits_for_one) {
  sigset_t all{};
  sigfillset(&all);
  const timespec at_once{};
  std::vector<siginfo_t> received;
  for (siginfo_t next{}; sigtimedwait(&all, &next, waits_for_one && received.empty() ? nullptr : &at_once) > 0;) {
    // Ordinary signals merge while they are pending.
    const bool is_known = std::ranges::count(received, next.si_signo, &siginfo_t::si_signo) != 0;
    if (next.si_signo >= SIGRTMIN || next.si_signo == SIGCHLD || !is_known) received.push_back(next);
  }
  return received;
}

// Empty (si_pid is 0) if the child has nothing of the kind to report.
siginfo_t change_of(pid_t child, int kinds) {
  siginfo_t change{};
  waitid(P_PID, static_cast<id_t>(child), &change, kinds | WNOHANG);
  return change;
}

// Nothing in a signal says whether it was sent to us or to our whole group or job. So a second child, whose id nobody
// knows, keeps all signals pending: what has reached it has also reached the program.
class Witness {
 public:
  explicit Witness(pid_t program) {
    rlimit processes{};
    std::array<int, 2> ends{};
    // The last few processes are the program's.
    if (getrlimit(RLIMIT_NPROC, &processes) != 0 || processes.rlim_cur < 16) return;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    socket_ = Descriptor(ends[0]);
    const Descriptor other_end(ends[1]);
    try {
      child_.emplace([&] { return serve(other_end.get(), program); });
    } catch (const Error&) {
      socket_ = {};
    }
  }

  explicit operator bool() const { return child_.has_value(); }
  [[nodiscard]] pid_t pid() const { return child_ ? child_->pid() : -1; }

  // Takes one such signal from the witness.
  bool saw(int signal, int milliseconds) {
    if (!tell({signal, milliseconds})) return false;
    bool is_our_own = false;
    for (pollfd answer{socket_.get(), POLLIN, 0}; poll(&answer, 1, 20) <= 0;) {
      if (change_of(pid(), WSTOPPED).si_pid != 0) is_our_own = kill(pid(), SIGCONT) == 0 && signal == SIGCONT;
    }
    bool was_seen = false;
    return recv(socket_.get(), &was_seen, sizeof was_seen, 0) > 0 && was_seen && !is_our_own;
  }

  // Until the next question, it continues us if the program runs.
  bool watch_program() { return tell({0, 0}); }

 private:
  struct Question {
    int signal;
    int milliseconds;
  };

  bool tell(Question question) { return send(socket_.get(), &question, sizeof question, MSG_NOSIGNAL) > 0; }

  static int serve(int socket, pid_t program) {
    // `pkill hpctrace` means us, and not the program.
    prctl(PR_SET_NAME, "signal-witness");
    std::memset(program_invocation_name, '-', std::strlen(program_invocation_name));
    const pid_t parent = getppid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(socket, 0);
    close_from(1);
    for (Question question{SIGCONT, 0};;) {
      pollfd next{0, POLLIN, 0};
      if (poll(&next, 1, question.signal == 0 ? 50 : -1) <= 0) {
        const bool is_left_behind = question.signal == 0 && !ProcessState(program).is_stopped();
        if (is_left_behind && ProcessState(parent).is_stopped()) kill(parent, SIGCONT);
        continue;
      }
      if (recv(0, &question, sizeof question, 0) <= 0) return 0;
      if (question.signal == 0) continue;
      const bool was_seen = take_pending(question.signal, question.milliseconds);
      send(0, &was_seen, sizeof was_seen, MSG_NOSIGNAL);
    }
  }

  Descriptor socket_;
  std::optional<Child> child_;
};

class Follower {
 public:
  explicit Follower(pid_t program) : program_(program), witness_(program) {}

  siginfo_t run() {
    for (bool is_idle = false;;) {
      if (const siginfo_t end = change_of(program_, WEXITED | WNOWAIT); end.si_pid != 0) return end;
      const std::vector<siginfo_t> received = take_all_pending(is_idle);
      deadline_ = Clock::now() + time_to_reach_all;
      for (const siginfo_t& signal : received) pass_on(signal);
      is_idle = received.empty();
      if (const siginfo_t stop = is_idle ? change_of(program_, WSTOPPED) : siginfo_t{}; stop.si_pid != 0)
        stop_as_well(stop.si_status);
    }
  }

 private:
  void pass_on(const siginfo_t& received) {
    const int signal = received.si_signo;
    const bool has_sender = received.si_code == SI_USER || received.si_code == SI_QUEUE || received.si_code == SI_TKILL;
    if (has_sender ? received.si_pid == getpid() : signal == SIGCHLD) return;
    if (has_sender && received.si_pid == witness_.pid()) {
      witness_.saw(signal, 0);
      return;
    }
    if (has_reached_program(received)) return;
    // A stop and a continue cancel each other while pending, so the witness may still hold one that we never took.
    const bool is_job_control = signal == SIGCONT || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
    if (is_job_control && witness_ && kill(witness_.pid(), signal) == 0) witness_.saw(signal, 0);
    if (received.si_code != SI_QUEUE || sigqueue(program_, signal, received.si_value) != 0) kill(program_, signal);
  }

  bool has_reached_program(const siginfo_t& received) {
    const int signal = received.si_signo;
    if (!witness_) return received.si_code == SI_KERNEL;
    const auto patience = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
    if (!witness_.saw(signal, std::max(static_cast<int>(patience.count()), 0))) return false;
    // Two ordinary signals that were one for the witness may be two for us.
    for (bool more = signal < SIGRTMIN; more; more = witness_.saw(signal, 0)) take_pending(signal, 0);
    // In our place the program would lead this group, and could not have left it.
    return getpgid(program_) == getpgrp() || getpgrp() != getpid();
  }

  // So the shell sees the job stop. Whoever stopped only the program will also continue only that.
  void stop_as_well(int signal) {
    if (!witness_.watch_program() && signal == SIGSTOP) return;
    // We may have been stopped with it and continued alone. Stopping now would cancel that.
    sigset_t pending{};
    if (sigpending(&pending) == 0 && sigismember(&pending, SIGCONT) == 1) return;
    const sigset_t set = set_of(signal);
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(raise(signal));
    pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
  }

  pid_t program_;
  Witness witness_;
  Clock::time_point deadline_;
};

}  // namespace

siginfo_t follow(pid_t program, Descriptor gate) {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  Follower follower(program);
  gate = {};
  return follower.run();
}

}  // namespace hpctrace::launch
