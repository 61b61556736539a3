#include <fmt/format.h>
#include <sys/resource.h>

#include "cli/command.hpp"
#include "cli/staged_output.hpp"
#include "cli/trace_choice.hpp"
#include "core/support/text.hpp"
#include "output/common/warnings.hpp"
#include "output/export/formats.hpp"
#include "trace/open/open_trace.hpp"

namespace hpctrace::cli {
namespace {

using output::exports::all_formats;
using output::exports::Format;

// "json, otf2 or ctf".
std::string choices(bool with_readers) {
  std::vector<std::string> names;
  for (const Format& format : all_formats())
    names.push_back(with_readers ? fmt::format("{} (for {})", format.name, format.reader) : format.name);
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

Format format_named(const std::optional<std::string>& name) {
  if (!name) throw Error(fmt::format("export needs a format. Add --format {}.", choices(false)));
  for (const Format& format : all_formats()) {
    if (format.name == lower_case(*name)) return format;
  }
  throw Error(fmt::format("'{}' is not a format. Choose {}.", printable(*name), choices(false)));
}

// CTF keeps a file open for each rank, and OTF2 for each thread.
void allow_many_open_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int export_trace(const Arguments& arguments) {
  const Format format = format_named(arguments.get("format"));
  const auto selection = chosen_part(arguments);
  if (!arguments.has("output")) throw Error("export needs a place to write to. Add -o PATH.");
  const fs::path target = *arguments.get("output");
  const fs::path trace = chosen_trace(arguments);

  allow_many_open_files();
  StagedOutput staged(target, format.opened_file.empty() ? StagedOutput::Kind::file : StagedOutput::Kind::folder,
                      StagedOutput::Existing::keep);
  const trace::Integrity integrity = format.write({[&] { return open_trace(trace); }, selection, staged.path()});
  staged.publish();
  for (const std::string& line : output::caveats({}, integrity)) say(printable(line));
  mention_choice(arguments, trace);
  if (target != "-") {
    const fs::path opened = format.opened_file.empty() ? target : target / format.opened_file;
    say(fmt::format("open {} in {}.", shell_word(opened.string()), format.reader));
  }
  return 0;
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "Convert a trace, or a part of it, for another viewer",
          .operand = trace_operand(),
          .options = with_selection(
              {{"format", "FORMAT", choices(true)},
               {"output", "PATH", "A new file for json, or - for standard output; a new folder for the others", 'o'}}),
          .examples = {"hpctrace export hpctrace-trace --format json -o trace.json",
                       "hpctrace export hpctrace-trace --format ctf --from 10 --to 10.5 --ranks 0-3 -o part"},
          .run = export_trace};
}

}  // namespace hpctrace::cli
