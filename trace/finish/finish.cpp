#include "trace/finish/finish.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "core/job/checkpoint.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"
#include "trace/finish/raw_pass.hpp"
#include "trace/finish/scratch.hpp"
#include "trace/finish/write_ctf.hpp"
#include "trace/finish/write_summary.hpp"
#include "trace/open/open_trace.hpp"
#include "trace/summary/summary.hpp"
#include "trace/summary/summary_folder.hpp"

namespace hpctrace {
namespace {

// A damaged file may yet be restored, and a missing node's folder copied in.
bool may_improve(const trace::Integrity& integrity) {
  return !integrity.damage.empty() || !integrity.missing_ranks().empty();
}

std::optional<trace::Integrity> last_pass(const TraceFolder& folder) {
  const fs::path events = finished_events(folder).value_or(fs::exists(folder.ctf()) ? folder.ctf() : folder.packed());
  if (!fs::exists(events)) return std::nullopt;
  // Read in full: it may be an interrupted copy, and raw/ goes on its word.
  Discard nowhere;
  return open_finished(events)->read(nowhere);
}

bool is_to_be_packed(const TraceFolder& folder) {
  if (const auto events = finished_events(folder)) return events == folder.packed();
  return std::ranges::any_of(folder.nodes(), [](const NodeFolder& node) { return fs::exists(node.packed_mark()); });
}

// Replaces an earlier pass only with one that has at least as much. Another host may have made one since we began.
trace::Integrity publish(const trace::Integrity& integrity, const TraceFolder& folder, bool is_packed,
                         const Installation& installation) {
  const auto earlier = last_pass(folder);
  if (earlier && (integrity.events < earlier->events || !may_improve(*earlier))) return *earlier;
  if (const auto analysis = is_packed ? std::nullopt : read_file(installation.analysis_xml()))
    write_file(folder.analysis_xml(), *analysis);
  publish_scratch(folder, is_packed ? folder.packed() : folder.ctf());
  return integrity;
}

Error unfinished(const TraceFolder& folder, const Error& error) {
  if (is_finished(folder) && !has_raw_data(folder))
    return Error(folder.path().string() + " was finished meanwhile by another process, and is ready to be read.");
  return Error(
      fmt::format("{0}. The raw data is kept, and 'hpctrace report' reads it. Once that is mended, run: "
                  "hpctrace finish {1}",
                  error.what(), shell_word(folder.path().string())));
}

trace::Integrity make_pass(raw::RawTrace& raw, const TraceFolder& folder, const Installation& installation,
                           trace::Workers& processes) {
  try {
    const fs::path scratch = scratch_folder(folder);
    if (processes.is_root() && mkdir(scratch.c_str(), 0777) != 0) fail_on("write to", folder.path());
    const fs::path shared = processes.broadcast(scratch.string());
    const bool is_packed = processes.broadcast(processes.is_root() && is_to_be_packed(folder));
    const trace::Integrity integrity =
        is_packed ? write_packed(raw, shared, processes) : write_ctf(raw, shared, processes);
    return processes.is_root() ? publish(integrity, folder, is_packed, installation) : integrity;
  } catch (const Error& error) {
    if (processes.is_root()) remove_scratch(folder);
    throw unfinished(folder, error);
  }
}

// Only once the result is safely written. Without its owner file, raw/ may be a copy that is still arriving.
void clear_raw(const TraceFolder& folder, bool keep) {
  if (!fs::exists(folder.owner())) return;
  keep = keep || fs::exists(folder.keep_mark());
  for (const NodeFolder& node : folder.nodes()) {
    const auto shm = node.shm();
    if (!shm) continue;
    if (keep) raw::store_shm(node, *shm);
    shm->remove();
  }
  if (!keep) discard(folder, folder.raw());
}

void clean_up(const TraceFolder& folder, bool keep_raw) {
  clear_raw(folder, keep_raw);
  for (const fs::path& other : remove_scratch(folder))
    say(fmt::format("{} is another finisher's. Remove it, unless that one still runs.", printable(other.native())));
}

Error still_running(const TraceFolder& folder) {
  return Error{
      fmt::format("the job of {} is still running, and its trace is finished when it ends. Until then, "
                  "'hpctrace where' and 'hpctrace report' read it as it stands.",
                  folder.path().string())};
}

void wait_for_job(const TraceFolder& folder) {
  // A killed process takes a moment to let go of its memory.
  for (int waited = 0; waited < 200 && is_job_running(folder); ++waited) usleep(10'000);
  wait_for_collector(folder);
  if (is_job_running(folder)) throw still_running(folder);
}

// The processes on other hosts cannot reach this one's shared memory.
void store_own_shm(const TraceFolder& folder, trace::Workers& processes) {
  const std::vector<std::string> hosts = processes.all_gather(host_name());
  const auto first_here = static_cast<std::size_t>(std::ranges::find(hosts, host_name()) - hosts.begin());
  const NodeFolder node = folder.node(host_name());
  if (first_here == processes.index() && node.shm()) {
    wait_for_job(folder);
    if (const auto shm = node.shm()) {
      raw::store_shm(node, *shm);
      shm->remove();
    }
  }
  processes.barrier();
}

// It is small, so one process does it.
std::optional<trace::Integrity> finish_summary(const TraceFolder& folder, bool keep_raw) {
  wait_for_job(folder);
  wait_for_other_nodes(folder);
  const Descriptor held = hold_folder(folder);
  remove_scratch(folder);
  std::optional<trace::Integrity> integrity;
  if (summary::is_finished(folder)) integrity = summary::read_finished(folder).integrity;
  if (!integrity || (may_improve(*integrity) && has_raw_data(folder))) {
    try {
      if (mkdir(scratch_folder(folder).c_str(), 0777) != 0) fail_on("write to", folder.path());
      if (auto later = write_summary(folder, scratch_folder(folder));
          later && (!integrity || later->events >= integrity->events)) {
        publish_scratch(folder, folder.summary());
        integrity = std::move(later);
      }
    } catch (const Error& error) {
      remove_scratch(folder);
      throw unfinished(folder, error);
    }
  }
  if (keep_raw) try_open(folder.keep_mark(), O_WRONLY | O_CREAT);
  clean_up(folder, !integrity || may_improve(*integrity));
  return integrity;
}

}  // namespace

void check_job_is_over(const TraceFolder& folder) {
  if (!is_finished(folder) && !has_raw_data(folder)) throw not_a_trace(folder.path());
  wait_for_collector(folder);
  if (!request_checkpoints(folder).empty()) throw still_running(folder);
}

std::optional<trace::Integrity> finish_trace(const TraceFolder& folder, const Installation& installation, bool keep_raw,
                                             trace::Workers& processes) {
  if (processes.size() > 1) store_own_shm(folder, processes);
  // The mark is sure to be there once the collector is done.
  if (processes.is_root()) wait_for_collector(folder);
  if (processes.broadcast(processes.is_root() && summary::is_summary(folder)))
    return processes.is_root() ? finish_summary(folder, keep_raw) : trace::Integrity{};
  Descriptor held;
  trace::Integrity integrity;
  bool needs_pass = false;
  if (processes.is_root()) {
    wait_for_job(folder);
    wait_for_other_nodes(folder);
    held = hold_folder(folder);
    remove_scratch(folder);
    const auto earlier = last_pass(folder);
    if (earlier) integrity = *earlier;
    // The raw data of an incomplete trace is kept, and may have been added to since.
    needs_pass = !earlier || (may_improve(integrity) && has_raw_data(folder));
  }
  if (processes.broadcast(needs_pass)) {
    raw::RawTrace raw(folder, processes);
    if (processes.broadcast(raw.is_empty() && integrity.events == 0)) {
      if (processes.is_root()) clean_up(folder, !folder.nodes().empty());
      return std::nullopt;
    }
    integrity = make_pass(raw, folder, installation, processes);
  }
  if (!processes.is_root()) return integrity;
  if (keep_raw) try_open(folder.keep_mark(), O_WRONLY | O_CREAT);
  clean_up(folder, may_improve(integrity));
  return integrity;
}

}  // namespace hpctrace
