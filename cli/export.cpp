#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include "cli/command.hpp"
#include "cli/staged_output.hpp"
#include "cli/trace_choice.hpp"
#include "core/support/text.hpp"
#include "output/common/warnings.hpp"
#include "output/export/formats.hpp"
#include "output/tables/tables.hpp"
#include "trace/open/open_trace.hpp"

namespace hpctrace::cli {
namespace {

using output::exports::all_formats;
using output::exports::Format;

// "json, otf2 or csv".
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

// Empty for a format without tables, and for all of them in a folder.
std::string chosen_table(const Arguments& arguments, const Format& format, const fs::path& target) {
  using output::tables::table_names;
  const auto given = arguments.get("table");
  if (!given) {
    const bool is_file =
        format.opened_file.empty() || target == "-" || lower_case(target.extension().string()) == ".csv";
    return format.has_tables && is_file ? std::string(table_names.front()) : "";
  }
  if (!format.has_tables)
    throw Error(fmt::format("{} has no tables. Leave out --table, or use --format csv.", format.name));
  std::string table = lower_case(trim(*given));
  if (std::ranges::count(table_names, table) == 0)
    throw Error(fmt::format("'{}' is not a table. Choose one of {}.", printable(*given), fmt::join(table_names, ", ")));
  return table;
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
  if (!arguments.has("output") && format.name != "folded" && format.name != "csv")
    throw Error("export needs a place to write to. Add -o PATH.");
  const fs::path target = arguments.get("output").value_or("-");
  const std::string table = chosen_table(arguments, format, target);
  const bool is_folder = !format.opened_file.empty() && table.empty();
  const fs::path trace = chosen_trace(arguments);

  allow_many_open_files();
  StagedOutput staged(target, is_folder ? StagedOutput::Kind::folder : StagedOutput::Kind::file,
                      StagedOutput::Existing::keep);
  const trace::Integrity integrity = format.write({[&] { return open_trace(trace); }, selection, staged.path(), table});
  staged.publish();
  for (const std::string& line : output::caveats({}, integrity)) say(printable(line));
  mention_choice(arguments, trace);
  if (target != "-") {
    const fs::path opened = is_folder ? target / format.opened_file : target;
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
               {"output", "PATH",
                "A new file, or - for standard output; a new folder for otf2, ctf, or all tables of csv", 'o'},
               {"table", "TABLE", "For csv: only slices, messages, samples or counters, in one file"}}),
          .examples = {"hpctrace export hpctrace-trace --format json -o trace.json",
                       "hpctrace export hpctrace-trace --format ctf --from 10 --to 10.5 --ranks 0-3 -o part",
                       "hpctrace export hpctrace-trace --format folded -o stacks.folded",
                       "hpctrace export hpctrace-trace --format csv -o tables"},
          .run = export_trace};
}

}  // namespace hpctrace::cli
