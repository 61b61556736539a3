// hpctrace-collector: drains the rings of one job on one node. The first traced process starts it.
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "collector/collector.hpp"
#include "collector/lttng/control.hpp"
#include "collector/sinks/lttng_trial.hpp"
#include "core/job/collector_start.hpp"
#include "core/job/launcher.hpp"
#include "core/job/world.hpp"
#include "core/support/child.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

// Signals that end the job must not end us: we end by ourselves, once the job has.
void detach_from_job() {
  // A scheduler sends any signal that the user asks for to all processes.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGUSR1, SIGUSR2, SIGXFSZ, SIGXCPU, SIGALRM,
                           SIGVTALRM, SIGIO, SIGPWR}) {
    static_cast<void>(std::signal(signal, SIG_IGN));
  }
  sigset_t none{};
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  fcntl(collector_lock_descriptor, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

// Returns once the other nodes are done, or false if the finishing is another's.
bool take_on_finishing(const TraceFolder& folder, const std::string& claimant) {
  // `hpctrace run` keeps its claim locked, and finishes the trace itself to show progress.
  if (!folder.claim_finishing(claimant) || is_locked(folder.owner())) return false;
  if (!kills_stragglers(Environment::current())) {
    wait_for_other_nodes(folder);
    return true;
  }
  // A task here is waiting for us, and ranks elsewhere may hang until the launcher learns of its end.
  // So the last node finishes. One that is sealed after we let go makes the claim itself.
  const auto are_all_sealed = [&] { return std::ranges::all_of(folder.nodes(), &NodeFolder::is_sealed); };
  for (int waited = 0; waited < 100 && !are_all_sealed(); ++waited) usleep(10'000);
  if (request_checkpoints(folder).empty()) return true;
  folder.release_finishing();
  return are_all_sealed() && folder.claim_finishing(claimant);
}

int collect(const fs::path& shm_path) {
  detach_from_job();
  const Installation installation = Installation::of_helper();
  const Settings settings = Settings::from(Environment::current());
  const ShmFolder shm = ShmFolder::attach(shm_path);
  const NodeFolder node(shm.control().node_folder.data());
  TraceFolder folder = node.trace();
  // A node that sees the relay's own folder needs no relay.
  if (settings.relay && !fs::exists(folder.relay_mark())) {
    RelayLink relay(*settings.relay, node, Environment::current());
    const std::size_t ranks = Collector(shm, node, settings, installation, &relay).run();
    relay.hand_over(ranks);
    return 0;
  }
  Collector(shm, node, settings, installation, nullptr).run();

  std::string claimant = node.path().filename();
  if (const std::vector<NodeFolder> world = nodes_of_world(node); world.size() > 1) {
    folder = world.front().trace();
    move_node(node, folder);
    const auto is_astray = [&](const NodeFolder& other) {
      return other.trace().path() != folder.path() && fs::exists(other.path());
    };
    if (std::ranges::any_of(world, is_astray)) return 0;
    claimant += " " + std::to_string(getpid());
  }
  // Of several collectors on this host, the last goes on.
  const auto is_collected = [](const NodeFolder& other) {
    const auto its_shm = other.is_sealed() ? std::nullopt : other.shm();
    return its_shm && is_locked(its_shm->collector_lock());
  };
  if (std::ranges::any_of(folder.nodes(), is_collected) || !take_on_finishing(folder, claimant)) return 0;
  // Whoever waits for our lock goes on waiting until the trace is finished.
  fcntl(collector_lock_descriptor, F_SETFD, 0);
  if (settings.quiet) {
    // The job's standard error stays open, since mpiexec waits for whoever holds it.
    static_cast<void>(fcntl(STDERR_FILENO, F_DUPFD, 0));
    dup2(STDOUT_FILENO, STDERR_FILENO);
  }
  std::vector<std::string> command{installation.command(), "finish", "--alone", folder.path()};
  if (settings.keep_raw) command.emplace_back("--keep-raw");
  execv(command[0].c_str(), exec_array(command).data());
  fail_on("run", command[0]);
}

}  // namespace
}  // namespace hpctrace

int main(int argc, char** argv) {
  using namespace hpctrace;
  try {
    const std::string_view job = argc > 1 ? argv[1] : "";
    if (job == "find-session") return has_session_for_our_events() ? 0 : 1;
    if (argc == 3 && job == "try-lttng") {
      // No descriptor of LTTng's may take the number that the daemon's children close.
      dup2(STDERR_FILENO, collector_lock_descriptor);
      detach_from_job();
      std::puts(try_lttng(Installation::of_helper(), argv[2]).c_str());
      return 0;
    }
    if (argc == 3 && job == "collect") return collect(argv[2]);
    say("hpctrace-collector is started by the library. See 'hpctrace --help'.");
  } catch (const std::exception& error) {
    say(error.what());
  }
  return 2;
}
