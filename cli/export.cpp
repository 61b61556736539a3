#include <fmt/core.h>
#include <sys/resource.h>

#include "cli/command.hpp"
#include "core/support/text.hpp"
#include "output/export/formats.hpp"
#include "output/export/staged_output.hpp"

namespace hpctrace::cli {
namespace {

using exports::StagedOutput;

struct Format {
  std::string name;
  StagedOutput::Kind kind;
  trace::Integrity (*write)(const exports::Request&);
  std::string opened_file;  // In the output's folder.
  std::string readers;
};

Format format_named(const std::optional<std::string>& name) {
  const std::vector<Format> formats{{"json", StagedOutput::Kind::file, exports::write_trace_events, "", "Perfetto"},
                                    {"otf2", StagedOutput::Kind::folder, exports::write_otf2,
                                     fmt::format("{}.otf2", exports::otf2_archive_name), "an OTF2 viewer"},
                                    {"ctf", StagedOutput::Kind::folder, exports::write_ctf, "ctf", "Trace Compass"}};
  if (!name) throw Error("export needs a format. Add --format json, otf2 or ctf.");
  const auto found = std::ranges::find(formats, lower_case(*name), &Format::name);
  if (found == formats.end())
    throw Error(fmt::format("'{}' is not a format. Choose json, otf2 or ctf.", printable(*name)));
  return *found;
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
  const auto selection = analysis::Selection::parse(arguments.get("from"), arguments.get("to"), arguments.get("ranks"));
  if (!arguments.has("output")) throw Error("export needs a place to write to. Add -o PATH.");
  const fs::path target = *arguments.get("output");

  allow_many_open_files();
  StagedOutput output(target, format.kind, StagedOutput::Existing::keep);
  const trace::Integrity integrity = format.write({arguments.operands.front(), selection, output.path()});
  output.publish();
  for (const std::string& line : exports::caveats({}, integrity)) say(printable(line));
  if (target != "-") {
    const fs::path opened = format.opened_file.empty() ? target : target / format.opened_file;
    say(fmt::format("open {} in {}.", shell_word(opened.string()), format.readers));
  }
  return 0;
}

}  // namespace

Command export_command() {
  return {
      .name = "export",
      .summary = "Convert a trace, or a part of it, for another viewer",
      .operand = {"DIR", "A trace's folder, or the output of your own LTTng session"},
      .options = {{"format", "FORMAT", "json (Trace Event, for Perfetto), otf2, or ctf (for Trace Compass)"},
                  {"output", "PATH", "A new file for json, or - for standard output; a new folder for the others", 'o'},
                  {"from", "TIME", "Leave out what is earlier: seconds since the trace's start, like 2.5 or 300ms"},
                  {"to", "TIME", "Leave out what is later"},
                  {"ranks", "LIST", "Keep only these ranks, like 0-3,8"}},
      .examples = {"hpctrace export hpctrace-trace --format json -o trace.json",
                   "hpctrace export hpctrace-trace --format ctf --from 10 --to 10.5 --ranks 0-3 -o part"},
      .run = export_trace};
}

}  // namespace hpctrace::cli
