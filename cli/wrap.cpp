#include "cli/commands.hpp"
#include "cli/launch/foreground.hpp"
#include "core/support/installation.hpp"

namespace hpctrace::cli {
namespace {

int wrap(const Arguments& arguments) {
  if (!fs::exists(Installation::of_command().part("hpctrace-wrap")))
    throw Error("this hpctrace was built without libclang. Install that (Debian: libclang-19-dev) and build it again.");
  std::vector<std::string> words{Installation::of_command().part("hpctrace-wrap"),
                                 "header=" + arguments.operands.front()};
  for (const auto& [option, values] : arguments.options) {
    for (const std::string& value : values) words.push_back(option + "=" + value);
  }
  return launch::replace_process(words, Environment::current());
}

}  // namespace

Command wrap_command() {
  return {
      .name = "wrap",
      .summary = "Make a plug-in that records the calls to a C library",
      .operand = {"HEADER", "The library's C header, or a recipe: hip, hsa or cuda"},
      .options = {{"name", "NAME", "Events are hpctrace_NAME:FUNCTION_enter and _exit (default: the header's name)"},
                  {"match", "GLOB", "The functions to wrap; may be repeated (default: all)"},
                  {"output", "PLUGIN", "The file to make (default: hpctrace-NAME.so)", 'o'},
                  {"out", "[FUNCTION:]ARGUMENT", "Record at exit what this pointer points to; may be repeated"},
                  {"include-dir", "DIR", "Also search this folder for headers", 'I'},
                  {"define", "MACRO[=VALUE]", "Define a macro", 'D'}},
      .examples = {"hpctrace wrap zlib.h --name zlib --match 'compress*' --out destLen -o zlib.so",
                   "hpctrace run --plugin zlib.so -- ./app", "hpctrace wrap hip"},
      .run = wrap};
}

}  // namespace hpctrace::cli
