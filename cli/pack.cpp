#include "trace/finish/pack.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "cli/together.hpp"
#include "core/support/text.hpp"
#include "trace/finish/finish.hpp"
#include "trace/finish/raw_pass.hpp"
#include "trace/open/open_trace.hpp"
#include "trace/packed/packed_trace.hpp"

namespace hpctrace::cli {
namespace {

enum class StoredAs : std::uint8_t { ctf, packed, raw, other };

// A user may name the ctf/ or packed/ of a trace.
fs::path trace_folder_of(const fs::path& given) {
  std::error_code error;
  const fs::path path = fs::canonical(given, error);
  if (error) throw not_a_trace(given);
  return finished_events(TraceFolder(path.parent_path())) == path ? path.parent_path() : path;
}

StoredAs stored_as(const TraceFolder& folder) {
  wait_for_collector(folder);
  const Descriptor held = hold_folder(folder);
  const auto is_summary = [](const NodeFolder& node) { return fs::exists(node.summary_mark()); };
  if (fs::exists(folder.summary()) || std::ranges::any_of(folder.nodes(), is_summary))
    throw Error(folder.path().string() + " is a summary, and has no events to pack. Record with --store packed.");
  if (own_ctf(folder)) return StoredAs::ctf;
  if (finished_events(folder) == folder.packed() || packed::PackedTrace::lies_in(folder.path()))
    return StoredAs::packed;
  return !is_finished(folder) && has_raw_data(folder) ? StoredAs::raw : StoredAs::other;
}

void finish_packed(const TraceFolder& folder, trace::Workers& processes) {
  if (processes.is_root()) {
    check_job_is_over(folder);
    for (const NodeFolder& node : folder.nodes()) write_file(node.packed_mark(), "");
  }
  if (!finish_and_summarise(folder, false, processes))
    throw Error(folder.path().string() + " holds no events: its job ended before any were stored. Run it again.");
}

// An earlier `pack` may have been stopped while it removed the old files.
void tidy_packed(const TraceFolder& folder) {
  Discard nowhere;
  if (fs::exists(folder.ctf()) && open_finished(folder.packed())->read(nowhere).damage.empty()) remove_ctf(folder);
  say(as_typed(folder.path()) + " is packed already.");
}

void pack(const Arguments& arguments, trace::Workers& processes) {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  const TraceFolder folder(
      processes.broadcast(processes.is_root() ? trace_folder_of(arguments.operands.front()).string() : ""));
  const StoredAs form = processes.broadcast(processes.is_root() ? stored_as(folder) : StoredAs::other);
  if (form == StoredAs::raw) return finish_packed(folder, processes);
  if (form == StoredAs::packed) return processes.is_root() ? tidy_packed(folder) : void();

  const trace::Integrity integrity = pack_trace(folder, processes);
  if (!processes.is_root()) return;
  const auto ctf = own_ctf(folder);
  const std::string before = ctf ? " from " + format_bytes(size_of_files(*ctf)) : "";
  if (ctf) remove_ctf(folder);
  const std::uint64_t bytes = size_of_files(folder.packed());
  const std::string path = as_typed(folder.path());
  say(fmt::format("packed {}{} to {}: {}, {:.2f} bytes each. All were checked.", path, before, format_bytes(bytes),
                  counted(integrity.events, "event"),
                  static_cast<double>(bytes) / static_cast<double>(std::max<std::uint64_t>(integrity.events, 1))));
  if (!ctf) say("LTTng's own files stay, as they may hold other events. hpctrace now reads only packed/.");
  if (has_raw_data(folder))
    say(fmt::format("its raw/ was kept, and stays. Remove {}/raw to gain that space too.", path));
}

}  // namespace

Command pack_command() {
  return {.name = "pack",
          .summary = "Compress a trace without loss, to one or two bytes an event",
          .operand = {"DIR", "The trace's folder"},
          .options = {alone_option()},
          .examples = {"hpctrace pack hpctrace-trace", "mpiexec -n 16 hpctrace pack hpctrace-trace"},
          .run = together<pack>};
}

}  // namespace hpctrace::cli
