#include "cli/summary.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "core/support/text.hpp"
#include "trace/finish/finish.hpp"
#include "trace/symbols/assembler.hpp"

namespace hpctrace::cli {
namespace {

class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (is_shown_) static_cast<void>(std::fputs("\r\033[K", stderr));
  }

  void show(double share) {
    if (isatty(STDERR_FILENO) == 0) return;
    is_shown_ = true;
    fmt::print(stderr, "\rhpctrace: finishing the trace, {:.0f}%", 100 * share);
  }

 private:
  bool is_shown_ = false;
};

std::uint64_t size_of_files(const fs::path& folder) {
  std::uint64_t bytes = 0;
  for (const auto& entry : fs::directory_iterator(folder)) bytes += entry.is_regular_file() ? entry.file_size() : 0;
  return bytes;
}

// Relative, where it lies below the working folder.
std::string as_typed(const fs::path& path) {
  std::error_code ignored;
  const fs::path here = fs::current_path(ignored);  // The collector works from the root.
  const fs::path relative = here == "/" ? path : path.lexically_relative(here);
  return shell_word((relative.empty() || *relative.begin() == ".." ? path : relative).string());
}

std::optional<trace::Integrity> finish_with_progress(const TraceFolder& folder, bool keep_raw,
                                                     trace::Workers& processes) {
  ProgressLine line;
  return finish_trace(folder, Installation::of_command(), keep_raw, processes, [&](double share) { line.show(share); });
}

}  // namespace

bool finish_and_summarise(const TraceFolder& folder, bool keep_raw) {
  trace::Alone alone;
  return finish_and_summarise(folder, keep_raw, alone);
}

bool finish_and_summarise(const TraceFolder& folder, bool keep_raw, trace::Workers& processes) {
  const auto integrity = finish_with_progress(folder, keep_raw, processes);
  if (!integrity || !processes.is_root()) return integrity.has_value();
  const std::string path = as_typed(folder.path());
  const std::vector<std::string> flaws = integrity->flaws();
  const char* extent = integrity->notes.contains(trace::overwritten_note)
                           ? "It holds only the last events of each thread."
                           : "It is whole.";
  say(fmt::format("the trace is in {}: {}, {}, {}. {}", path, counted(integrity->ranks.size(), "rank"),
                  counted(integrity->events, "event"), format_bytes(size_of_files(folder.ctf())),
                  flaws.empty() ? extent : "It is not whole:"));
  for (const std::string& flaw : flaws) say("  " + flaw);
  say(fmt::format("next: hpctrace {} {}", integrity->unfinished_ranks.empty() ? "report" : "where", path));
  say("or open its ctf/ in Trace Compass, with its hpctrace.xml.");
  return true;
}

}  // namespace hpctrace::cli
