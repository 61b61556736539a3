#include "trace/finish/pack.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "core/support/text.hpp"
#include "trace/ctf/durable_file.hpp"
#include "trace/ctf/metadata.hpp"
#include "trace/finish/scratch.hpp"
#include "trace/open/open_trace.hpp"
#include "trace/packed/write_packed.hpp"
#include "trace/raw/job_state.hpp"

namespace hpctrace {
namespace {

// Packing would make for good a loss that a better copy can still mend.
void refuse_new_damage(const trace::Integrity& found, const trace::Trace& original) {
  if (original.rank_sizes().empty()) return;
  const std::set<std::string> known = original.known_integrity().damage;
  for (const std::string& damage : found.damage) {
    if (known.contains(damage)) continue;
    throw Error(printable(damage) +
                ". Restore it from a copy, or pack what 'hpctrace export --format ctf' saves of the trace");
  }
}

bool is_stream_file(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  const std::string_view prefix = ctf::stream_file_prefix;
  return name.starts_with(prefix) && parse_number<int>(name.substr(prefix.size())) && !entry.is_directory();
}

// The metadata goes first: readers then turn to packed/. Files of others stay.
void remove_ctf_files(const fs::path& folder) {
  if (ctf::is_our_metadata(folder / "metadata")) {
    fs::remove(folder / "metadata");
    ctf::make_durable(folder);
  }
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (is_stream_file(entry)) fs::remove(entry.path());
  }
}

}  // namespace

std::optional<fs::path> own_ctf(const TraceFolder& folder) {
  for (const fs::path& place : {folder.ctf(), folder.path()}) {
    if (ctf::is_our_metadata(place / "metadata")) return place;
  }
  return std::nullopt;
}

void remove_ctf(const TraceFolder& folder) {
  if (own_ctf(folder) == folder.path()) remove_ctf_files(folder.path());
  remove_ctf_files(folder.ctf());
  std::error_code ignored;
  fs::remove(folder.ctf(), ignored);
  fs::remove(folder.analysis_xml(), ignored);
}

trace::Integrity pack_trace(const TraceFolder& folder, trace::Workers& processes) {
  const std::unique_ptr<trace::Trace> original = open_trace(folder.path(), processes);
  // A trace that can only be read whole is the root's alone.
  const bool is_shared = processes.broadcast(original && !original->rank_sizes().empty());
  if (!is_shared && !processes.is_root()) return {};
  trace::Alone alone;
  trace::Workers& workers = is_shared ? processes : alone;

  const Descriptor held = processes.is_root() ? hold_folder(folder) : Descriptor();
  const fs::path scratch = workers.broadcast(scratch_folder(folder).string());
  try {
    if (processes.is_root()) {
      if (is_shared && !own_ctf(folder)) throw Error(folder.path().string() + " was packed meanwhile");
      remove_scratch(folder);
      if (mkdir(scratch.c_str(), 0777) != 0) fail_on("write to", folder.path());
    }
    workers.barrier();
    trace::Integrity integrity = packed::write_packed(packed::Original::of(*original), scratch, workers);
    if (!processes.is_root()) return integrity;
    refuse_new_damage(integrity, *original);
    // The newest trace of a folder is told by this time.
    if (const auto ctf = own_ctf(folder))
      fs::last_write_time(scratch / "metadata", fs::last_write_time(*ctf / "metadata"));
    publish_scratch(folder, folder.packed());
    remove_scratch(folder);
    return integrity;
  } catch (const Error& error) {
    if (processes.is_root()) remove_scratch(folder);
    throw Error(fmt::format("{}. The trace is as it was.", error.what()));
  }
}

}  // namespace hpctrace
