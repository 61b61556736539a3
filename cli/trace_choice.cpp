#include "cli/trace_choice.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "core/job/trace_folder.hpp"
#include "core/support/text.hpp"

namespace hpctrace::cli {

Operand trace_operand() {
  return {"DIR", "A trace's folder, or the output of your own LTTng session; by default, the newest trace here",
          Operand::Count::optional};
}

fs::path chosen_trace(const Arguments& arguments) {
  if (!arguments.operands.empty()) return arguments.operands.front();
  if (const auto newest = TraceFolder::newest_in(".")) return newest->path().lexically_normal();
  throw Error("there is no trace in this folder. Name a trace's folder, or record one with 'hpctrace run'.");
}

void mention_choice(const Arguments& arguments, const fs::path& trace) {
  if (std::fflush(stdout) != 0) fail_on("write to", "standard output");
  const auto typed = [](const fs::path& path) { return printable(shell_word(path.lexically_normal().string())); };
  if (arguments.operands.empty()) return say(fmt::format("this is {}, the newest trace here.", typed(trace)));
  if (const auto newer = TraceFolder(trace).newer())
    say(fmt::format("this is {}. A newer trace exists: {}.", typed(trace), typed(newer->path())));
}

std::vector<Option> with_selection(std::vector<Option> options) {
  options.push_back({"from", "TIME", "Leave out what came before TIME since the trace's start, like 2.5, 300ms or 1m"});
  options.push_back({"to", "TIME", "Leave out what came after TIME"});
  options.push_back({"ranks", "LIST", "Keep only these ranks, like 0-3,8; may be repeated"});
  return options;
}

analysis::Selection chosen_part(const Arguments& arguments) {
  auto selection = analysis::Selection::parse(arguments.get("from"), arguments.get("to"), {});
  if (!arguments.has("ranks")) return selection;
  for (const std::string& list : arguments.options.at("ranks"))
    std::ranges::copy(analysis::Selection::parse({}, {}, list).ranks, std::back_inserter(selection.ranks));
  return selection;
}

}  // namespace hpctrace::cli
