#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/launch/after_job.hpp"
#include "cli/launch/claim.hpp"
#include "cli/launch/foreground.hpp"
#include "cli/launch/libraries.hpp"
#include "cli/launch/linking.hpp"
#include "cli/launch/preload_check.hpp"
#include "cli/summary.hpp"
#include "collector/relay/relay.hpp"
#include "core/job/advice.hpp"
#include "core/job/launcher.hpp"
#include "core/job/settings.hpp"
#include "core/support/child.hpp"
#include "core/support/text.hpp"

namespace hpctrace::cli {
namespace {

using CommandLine = std::vector<std::string>;

// The job reads its settings from the environment, so that is where options go.
Settings apply_options(const Arguments& arguments, Environment& environment) {
  // Two names for one setting.
  if (arguments.switches.contains("use-libomp")) environment.unset("HPCTRACE_KEEP_LIBGOMP");
  if (arguments.switches.contains("keep-libgomp")) environment.unset("HPCTRACE_USE_LIBOMP");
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
  if (settings.mode == Mode::direct && (settings.sampling == Sampling::on || !settings.counters.empty()))
    throw Error("--sample and --counters do not go with --mode direct, which takes no samples. Leave one out.");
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

std::string real_paths_among(const CommandLine& command) {
  std::string paths = ":";
  std::error_code ignored;
  for (const fs::path& program : launch::programs_among(command))
    paths += fs::canonical(program, ignored).native() + ":";
  return paths;
}

// Once the command has run, no failure of ours changes its status.
void keep_status(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    say(describe_errno(ENOMEM) + ". The raw data is kept: run 'hpctrace finish' with more memory.");
  } catch (const std::exception& error) {
    say(error.what());
  }
}

std::string why_nothing_was_recorded(const CommandLine& command, const Settings& settings, const TraceFolder& folder) {
  if (settings.relay) return "nothing reached the relay. A node that recorded anything has said where it keeps it.";
  if (free_bytes(folder.path()) < (std::size_t{64} << 10)) {
    return fmt::format(
        "nothing was recorded: the file system of {} is full. Make room there, or choose another with -o.",
        folder.path().string());
  }
  if (const auto overwrite = launch::find_preload_overwrite(command))
    return fmt::format("nothing was recorded, as {} overwrites LD_PRELOAD.", overwrite->place);
  return "nothing was recorded: no process called MPI, a timer or a wrapped function, or started OpenMP. If one should "
         "have, see that no script overwrites LD_PRELOAD, and try 'hpctrace doctor PROGRAM'. "
         "'--sample on' samples a program without any of these.";
}

int run_with_relay(const CommandLine& command, const RelayAddress& address, const launch::Claim& claim,
                   Environment environment) {
  relay::Relay relay(address, claim.folder(), claim.id());
  // In digits: the name may mean another of this host's addresses to the nodes.
  environment.set("HPCTRACE_RELAY", relay.address().text());
  int status = 0;
  relay.serve_during([&] { status = launch::run_in_foreground(command, environment); });
  keep_status([&] {
    relay.serve_connected_nodes();
    relay.name_unsealed_nodes();
  });
  return status;
}

int run_and_finish(const CommandLine& command, const Settings& settings, Environment environment) {
  const launch::Claim claim(settings.output);
  const TraceFolder& folder = claim.folder();
  environment.set("HPCTRACE_OUTPUT", folder.path().native());
  environment.set(run_id_variable, claim.id());

  const int status = settings.relay ? run_with_relay(command, *settings.relay, claim, environment)
                                    : launch::run_in_foreground(command, environment);
  keep_status([&] {
    launch::await_all_nodes(folder, environment);
    const auto untraced = read_file(folder.untraced_note());
    if (finish_and_summarise(folder, settings.keep_raw)) {
      if (untraced) say(printable(*untraced));
    } else if (untraced && !untraced->empty()) {
      say("nothing was recorded, as " + printable(*untraced));
    } else if (settings.mode == Mode::collector) {
      say(why_nothing_was_recorded(command, settings, folder));
    }
  });
  return status;
}

int run(const Arguments& arguments) {
  const CommandLine& command = arguments.operands;
  Environment environment = Environment::current();
  // Inside a launcher every rank does all this, and one says so.
  const auto rank = launched_rank(environment);
  const bool speaks = rank.value_or(0) == 0;
  launch::survive_file_size_limit();
  try {
    const Settings settings = apply_options(arguments, environment);
    if (const auto status = check_program(command.front(), speaks)) return *status;
    if (rank && settings.output && TraceFolder(*settings.output).has_result())
      throw launch::already_taken(*settings.output);
    if (settings.sampling == Sampling::on || !settings.counters.empty())
      environment.set(run_programs_variable, real_paths_among(command));
    launch::load_libraries(command, settings, speaks, environment);
    if (const auto overwrite = speaks ? launch::find_preload_overwrite(command) : std::nullopt) {
      say(fmt::format("{} overwrites LD_PRELOAD, so the programs that it starts are not traced. {}", overwrite->place,
                      overwrite->advice));
    }
    if (!rank && settings.mode != Mode::direct) return run_and_finish(command, settings, environment);
    if (settings.output) environment.set("HPCTRACE_OUTPUT", fs::absolute(*settings.output).native());
    if (speaks && settings.mode == Mode::direct)
      say("direct mode: events go to the LTTng sessions that enable 'hpctrace_*'.");
    return launch::replace_process(command, environment);
  } catch (const std::exception& error) {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    if (lacks_memory || is_due_to_limit(error)) {
      if (speaks) say("the program runs untraced: " + (lacks_memory ? describe_errno(ENOMEM) : error.what()));
      return launch::replace_process(command, Environment::current());
    }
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
