// The `hpctrace` command: from the command line to one Command.
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace hpctrace::cli {
namespace {

void declare(CLI::App& app, const Command& command, Arguments& arguments) {
  CLI::App& parser = *app.add_subcommand(command.name, command.summary);
  for (const Option& option : command.options) {
    const std::string names = (option.letter != 0 ? std::string{'-', option.letter, ','} : "") + "--" + option.name;
    const auto keep = [&](const std::string& value) { arguments.options[option.name].push_back(value); };
    const auto turn = [&](const std::string& value) {
      if (!CLI::detail::lexical_cast(std::string(trim(value)), arguments.switches[option.name]))
        throw Error("--" + option.name + " cannot be '" + printable(value) + "'. Use on or off.");
    };
    CLI::Option* added = option.placeholder.empty()
                             ? parser.add_flag(names, option.help)->each(turn)
                             : parser.add_option(names, option.help)->type_name(option.placeholder)->each(keep);
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  // CLI11 would take a command line's words apart, so it only describes that operand.
  CLI::Option* operand = parser.add_option(command.operand.name, command.operand.help)->type_name("");
  operand->each([&](const std::string& word) { arguments.operands.push_back(word); });
  if (command.operand.count == Operand::Count::several) operand->expected(1, -1)->allow_extra_args();
  parser.allow_extras();
  std::string examples = "Examples:";
  for (const std::string& example : command.examples) examples += "\n  " + example;
  parser.footer(examples);
}

bool takes_value(const Command& command, std::string_view word) {
  return std::ranges::any_of(command.options, [word](const Option& option) {
    return !option.placeholder.empty() && (word == "--" + option.name || word == std::string{'-', option.letter});
  });
}

// Moves the program and its arguments out of `words`. They begin after "--", or with the first word that is no option.
std::vector<std::string> take_command_line(const Command& command, std::vector<std::string>& words) {
  std::size_t at = 1;
  while (at < words.size() && words[at].starts_with('-') && words[at] != "--")
    at += takes_value(command, words[at]) ? 2 : 1;
  if (at >= words.size()) return {};
  std::vector<std::string> rest(words.begin() + static_cast<std::ptrdiff_t>(at + (words[at] == "--" ? 1 : 0)),
                                words.end());
  words.resize(at);
  return rest;
}

void check(const Command& command, const Arguments& arguments, const std::vector<std::string>& extras) {
  const std::string help = " See 'hpctrace " + command.name + " --help'.";
  std::vector<std::string> names;
  for (const Option& option : command.options) names.push_back("--" + option.name);
  for (const std::string& word : extras) {
    if (word == "--") continue;
    if (!word.starts_with('-'))
      throw Error(command.name + " takes one " + command.operand.name + ", and '" + printable(word) + "' is a second." +
                  help);
    const std::string hint = suggestion(word.substr(0, word.find('=')), names);
    throw Error(command.name + " has no option " + printable(word) + "." + (hint.empty() ? help : hint));
  }
  if (arguments.operands.empty() && command.operand.count != Operand::Count::optional) {
    throw Error(command.name + " needs a " + command.operand.name + ", as in: " + command.examples.front());
  }
}

int dispatch(std::vector<std::string> words) {
#define HPCTRACE_CALL(function) function(),
  const std::vector<Command> commands{HPCTRACE_COMMANDS(HPCTRACE_CALL)};
  CLI::App app("A tracer for MPI + OpenMP programs.", "hpctrace");
  app.set_version_flag("--version", "hpctrace " HPCTRACE_VERSION);
  app.footer("Example:\n  hpctrace run -- mpiexec -n 4 ./app\n  hpctrace report hpctrace-trace");
  Arguments arguments;
  std::vector<std::string> names;
  for (const Command& command : commands) {
    declare(app, command, arguments);
    names.push_back(command.name);
  }

  if (words.empty() || words == std::vector<std::string>{"help"}) words = {"--help"};
  const auto command = std::ranges::find(commands, words.front(), &Command::name);
  if (command == commands.end() && !words.front().starts_with('-')) {
    const std::string hint = suggestion(words.front(), names);
    throw Error("'" + printable(words.front()) + "' is not a command." +
                (hint.empty() ? " See 'hpctrace --help'." : hint));
  }
  if (command != commands.end() && command->operand.count == Operand::Count::command_line) {
    arguments.operands = take_command_line(*command, words);
  }
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Error(std::string(error.what()) + ". See 'hpctrace --help'.");
  }
  if (command == commands.end()) throw Error("the command must come first. See 'hpctrace --help'.");
  check(*command, arguments, app.remaining(true));
  return command->run(arguments);
}

int run_to_end(char** words) {
  try {
    std::vector<std::string> all;
    for (; *words != nullptr; ++words) all.emplace_back(*words);
    const int status = dispatch(std::move(all));
    if (std::fflush(stdout) != 0) fail_on("write to", "standard output");
    return status;
  } catch (const std::bad_alloc&) {
    say("out of memory. Raise the limit, or use a machine with more.");
  } catch (const std::exception& error) {
    say(error.what());
  }
  return error_status;
}

// `ulimit -s` is set for the traced program, and must stay so. We take stacks of the usual size, whatever it says.
int run_on_usual_stack(char** words) {
  constexpr std::size_t usual = std::size_t{8} << 20;
  pthread_attr_t threads{};
  pthread_attr_init(&threads);
  pthread_attr_setstacksize(&threads, usual);
  pthread_setattr_default_np(&threads);
  pthread_attr_destroy(&threads);

  rlimit limit{};
  if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= usual) return run_to_end(words);
  void* stack = mmap(nullptr, usual, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  static ucontext_t context;
  if (stack == MAP_FAILED || getcontext(&context) != 0) return run_to_end(words);
  static char** passed_words;
  passed_words = words;
  context.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = usual};
  makecontext(&context, [] { std::exit(run_to_end(passed_words)); }, 0);
  setcontext(&context);
  return error_status;
}

}  // namespace
}  // namespace hpctrace::cli

int main(int /*count*/, char** argv) {
  // Analysis frees megabytes and asks for them again many times a second. Each time they would be fresh pages.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  return hpctrace::cli::run_on_usual_stack(argv + 1);
}
