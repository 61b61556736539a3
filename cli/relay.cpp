#include "collector/relay/relay.hpp"

#include <fmt/format.h>

#include <csignal>

#include "cli/commands.hpp"
#include "cli/launch/claim.hpp"
#include "cli/summary.hpp"
#include "core/support/text.hpp"

namespace hpctrace::cli {
namespace {

// While it lives, the signals that would end us only ask us to stop.
class Interruption {
 public:
  Interruption() {
    sigemptyset(&watched_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action{};
      // Under nohup, a hang-up is not meant for us.
      if (signal == SIGHUP && sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) continue;
      sigaddset(&watched_, signal);
    }
    sigprocmask(SIG_BLOCK, &watched_, &original_);
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() {
    while (has_come()) {
    }
    sigprocmask(SIG_SETMASK, &original_, nullptr);
  }

  bool has_come() {
    const timespec at_once{};
    return sigtimedwait(&watched_, nullptr, &at_once) > 0;
  }

 private:
  sigset_t watched_{};
  sigset_t original_{};
};

RelayAddress parse_address(const std::string& text) {
  try {
    return RelayAddress::parse(trim(text));
  } catch (const Error& advice) {
    throw Error(fmt::format("the relay's address cannot be '{}'. {}", printable(text), advice.what()));
  }
}

void receive_job(const RelayAddress& address, const TraceFolder& folder) {
  relay::Relay relay(address, folder, std::nullopt);
  Interruption interruption;
  say(fmt::format("the relay is ready. Start the job with --relay {0}, or HPCTRACE_RELAY={0}.",
                  relay.address().text()));
  while (!relay.is_job_over() && !interruption.has_come()) relay.serve();
  relay.name_unsealed_nodes();
}

int run_relay(const Arguments& arguments) {
  const RelayAddress address = parse_address(arguments.operands.front());
  Settings settings = Settings::from(Environment::current());
  if (const auto output = arguments.get("output")) {
    if (trim(*output).empty()) throw Error("--output cannot be empty. Give a DIR.");
    settings.output = trim(*output);
  }
  const launch::Claim claim(settings.output);
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  receive_job(address, claim.folder());
  if (!finish_and_summarise(claim.folder(), arguments.is_on("keep-raw", settings.keep_raw))) {
    say("nothing reached the relay.");
  }
  return 0;
}

}  // namespace

Command relay_command() {
  return {
      .name = "relay",
      .summary = "Receive one job from nodes that share no folder, and finish its trace",
      .operand = {"ADDRESS",
                  "HOST[:PORT] of this host. The link is not encrypted. Give the relay and the job the same "
                  "HPCTRACE_RELAY_SECRET"},
      .options = {{"output", "DIR", "Folder for the trace (default: hpctrace-trace, numbered if that is taken)", 'o'},
                  {"keep-raw", "", "Keep DIR/raw, the packets as LTTng stored them"}},
      .examples = {"hpctrace relay -o trace login1", "mpiexec -n 64 hpctrace run --relay login1 -- ./app"},
      .run = run_relay};
}

}  // namespace hpctrace::cli
