#include "cli/summary.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "trace/finish/finish.hpp"
#include "trace/open/open_trace.hpp"
#include "trace/summary/summary_folder.hpp"
#include "trace/symbols/assembler.hpp"

namespace hpctrace::cli {
std::uint64_t size_of_files(const fs::path& folder) {
  std::uint64_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  return bytes;
}

std::string as_typed(const fs::path& path) {
  std::error_code ignored;
  const fs::path here = fs::current_path(ignored);  // The collector works from the root.
  const fs::path relative = here == "/" ? path : path.lexically_relative(here);
  return shell_word((relative.empty() || *relative.begin() == ".." ? path : relative).string());
}

bool finish_and_summarise(const TraceFolder& folder, bool keep_raw) {
  trace::Alone alone;
  return finish_and_summarise(folder, keep_raw, alone);
}

bool finish_and_summarise(const TraceFolder& folder, bool keep_raw, trace::Workers& processes) {
  const auto integrity = finish_trace(folder, Installation::of_command(), keep_raw, processes);
  if (!integrity || !processes.is_root()) return integrity.has_value();
  const std::string path = as_typed(folder.path());
  const bool is_summary = summary::is_finished(folder);
  const fs::path events = is_summary ? folder.summary() : finished_events(folder).value_or(folder.ctf());
  const std::uint64_t bytes = size_of_files(events);
  const std::vector<std::string> flaws = integrity->flaws();
  const char* extent = integrity->notes.contains(trace::overwritten_note)
                           ? "It holds only the last events of each thread."
                           : "It is whole.";
  say(fmt::format("the {} is in {}: {}, {}, {}. {}", is_summary ? "summary" : "trace", path,
                  counted(integrity->ranks.size(), "rank"), counted(integrity->events, "event"), format_bytes(bytes),
                  flaws.empty() ? extent : "It is not whole:"));
  for (const std::string& flaw : flaws) say("  " + flaw);
  say(fmt::format("next: hpctrace {} {}", integrity->unfinished_ranks.empty() ? "report" : "where", path));
  if (events != folder.ctf()) return true;
  say("or open its ctf/ in Trace Compass, with its hpctrace.xml.");
  if (constexpr std::uint64_t large = 1'000'000'000; bytes > large) {
    say(fmt::format(
        "it is large. 'hpctrace pack {}' compresses it without loss, and so does --store packed during a run.", path));
  }
  return true;
}

}  // namespace hpctrace::cli
