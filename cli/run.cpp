#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands.hpp"
#include "cli/launch/claim.hpp"
#include "cli/launch/foreground.hpp"
#include "cli/launch/libraries.hpp"
#include "cli/summary.hpp"
#include "collector/relay/relay.hpp"
#include "core/job/launcher.hpp"
#include "core/job/settings.hpp"
#include "core/support/child.hpp"
#include "core/support/text.hpp"
#include "trace/finish/finish.hpp"

namespace hpctrace::cli {
namespace {

using CommandLine = std::vector<std::string>;

// The job reads its settings from the environment, so that is where options go.
Settings apply_options(const Arguments& arguments, Environment& environment) {
  for (const Setting& setting : all_settings()) {
    const std::string name(setting.option);
    if (arguments.switches.contains(name)) environment.set(setting.variable(), arguments.has(name) ? "1" : "0");
    const auto given = arguments.options.find(name);
    if (given == arguments.options.end()) continue;
    const std::string value =
        setting.placeholder == "LIST" ? fmt::format("{}", fmt::join(given->second, ",")) : given->second.back();
    try {
      Settings trial;
      if (trim(value).empty()) throw Error(fmt::format("Give a {}.", setting.placeholder));
      setting.apply(trial, trim(value));
    } catch (const Error& advice) {
      throw Error(fmt::format("--{} cannot be '{}'. {}", setting.option, printable(value), advice.what()));
    }
    environment.set(setting.variable(), value);
  }
  if (trim(environment.get("HPCTRACE_MODE").value_or("")).empty()) environment.set("HPCTRACE_MODE", "collector");
  Settings settings = Settings::from(environment);
  if (!settings.problems.empty()) throw Error(settings.problems.front());
  if (settings.start_after && settings.stop_after && *settings.stop_after <= *settings.start_after) {
    throw Error("--stop-after must be later than --start-after: both count from the job's start.");
  }
  if (settings.relay && settings.mode == Mode::direct) {
    throw Error(
        "--relay does not go with --mode direct, where your own LTTng session decides where events go. Leave one out.");
  }
  return settings;
}

// The status that a shell would give, if the program cannot be run.
std::optional<int> check_program(const std::string& name, bool speaks) {
  if (find_program(name)) return std::nullopt;
  std::error_code ignored;
  const bool is_path = name.find('/') != std::string::npos;
  const bool exists = fs::exists(name, ignored);
  const std::string reason = !is_path && exists ? "it is not in PATH. Write ./" + name + " for the one in this folder"
                             : !is_path         ? "it is not in PATH. Check the name, or give its path"
                             : exists           ? "it is not an executable file. Check the path and its permissions"
                                                : "no such file. Check the path";
  if (speaks) say(fmt::format("cannot run {}: {}.", printable(name), reason));
  return is_path && exists ? 126 : 127;
}

void wait_for_job(const TraceFolder& folder) {
  constexpr int patience = 300;  // Hundredths of a second. Killed ranks may outlive their launcher by a moment.
  for (int waited = 0; is_job_running(folder); ++waited) {
    if (waited == patience)
      say("waiting for traced processes that outlive the command. Ctrl-C leaves the trace to them.");
    usleep(10'000);
  }
}

int run_with_relay(const CommandLine& command, const RelayAddress& address, const launch::Claim& claim,
                   Environment environment) {
  relay::Relay relay(address, claim.folder(), claim.id());
  // In digits: the name may mean another of this host's addresses to the nodes.
  environment.set("HPCTRACE_RELAY", relay.address().text());
  int status = 0;
  relay.serve_during([&] { status = launch::run_in_foreground(command, environment); });
  relay.serve_connected_nodes();
  relay.name_unsealed_nodes();
  return status;
}

int run_and_finish(const CommandLine& command, const Settings& settings, Environment environment) {
  const launch::Claim claim(settings.output);
  const TraceFolder& folder = claim.folder();
  environment.set("HPCTRACE_OUTPUT", folder.path().native());
  environment.set(run_id_variable, claim.id());

  const int status = settings.relay ? run_with_relay(command, *settings.relay, claim, environment)
                                    : launch::run_in_foreground(command, environment);
  wait_for_job(folder);
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    if (finish_and_summarise(folder, settings.keep_raw)) return status;
    if (settings.relay) {
      say("nothing reached the relay. A node that recorded anything has said where it keeps it.");
    } else if (settings.mode == Mode::collector) {
      say("nothing was recorded: no process called MPI, a timer or a wrapped function, or started OpenMP. If one "
          "should have, try 'hpctrace doctor PROGRAM'.");
    }
  } catch (const Error& error) {
    say(error.what());
  }
  return status;
}

int run(const Arguments& arguments) {
  const CommandLine& command = arguments.operands;
  Environment environment = Environment::current();
  // Inside a launcher every rank does all this, and one says so.
  const auto rank = launched_rank(environment);
  const bool speaks = rank.value_or(0) == 0;
  try {
    const Settings settings = apply_options(arguments, environment);
    if (const auto status = check_program(command.front(), speaks)) return *status;
    if (rank && settings.output && fs::exists(TraceFolder(*settings.output).ctf()))
      throw launch::already_taken(*settings.output);
    launch::load_libraries(command, settings, speaks, environment);
    if (!rank && settings.mode != Mode::direct) return run_and_finish(command, settings, environment);
    if (settings.output) environment.set("HPCTRACE_OUTPUT", fs::absolute(*settings.output).native());
    if (speaks && settings.mode == Mode::direct)
      say("direct mode: events go to the LTTng sessions that enable 'hpctrace_*'.");
    return launch::replace_process(command, environment);
  } catch (const Error&) {
    if (speaks) throw;
    usleep(300'000);  // The launcher would end rank 0 before it has spoken.
    return error_status;
  }
}

}  // namespace

Command run_command() {
  std::vector<Option> options;
  for (const Setting& setting : all_settings()) {
    options.push_back({std::string(setting.option), std::string(setting.placeholder), std::string(setting.help),
                       setting.option == "output" ? 'o' : '\0'});
  }
  return {.name = "run",
          .summary = "Trace a command. Each option is also a variable: --max-size is HPCTRACE_MAX_SIZE",
          .operand = {"COMMAND", "The launcher or program, with its arguments", Operand::Count::command_line},
          .options = options,
          .examples = {"hpctrace run -- mpiexec -n 4 ./app",
                       "hpctrace run -o trace --hang-timeout 10m -- mpiexec -n 64 ./app",
                       "hpctrace run --relay login1 -- mpiexec -n 64 ./app",
                       "mpiexec -n 4 hpctrace run --exclude 'MPI_Comm_*,locks' -- ./app"},
          .run = run};
}

}  // namespace hpctrace::cli
