#include "trace/finish/finish.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "core/job/checkpoint.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"
#include "trace/ctf/durable_file.hpp"
#include "trace/ctf/finished_trace.hpp"

namespace hpctrace {
namespace {

// Of folders that are half made or half removed.
constexpr std::string_view scratch_prefix = ".hpctrace-scratch-";

fs::path scratch_folder(const TraceFolder& folder) {
  return folder.path() / fmt::format("{}{}-{}", scratch_prefix, host_name(), getpid());
}

void remove_scratch(const TraceFolder& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.path(), ignored)) {
    if (entry.path().filename().native().starts_with(scratch_prefix)) fs::remove_all(entry.path(), ignored);
  }
}

// Replaces an `earlier` pass only with one that has at least as much.
trace::Integrity publish(raw::RawTrace& raw, const trace::Integrity& earlier, const TraceFolder& folder,
                         const Installation& installation, trace::Workers& processes, const Progress& progress) {
  try {
    const fs::path scratch = scratch_folder(folder);
    if (processes.is_root() && mkdir(scratch.c_str(), 0777) != 0) fail_on("write to", folder.path());
    trace::Integrity integrity = write_ctf(raw, processes.broadcast(scratch.string()), processes, progress);
    if (!processes.is_root()) return integrity;
    if (integrity.events < earlier.events) {
      remove_scratch(folder);
      return earlier;
    }
    if (const auto analysis = read_file(installation.analysis_xml())) write_file(folder.analysis_xml(), *analysis);
    const fs::path outdated = scratch.string() + "-outdated";
    if (fs::exists(folder.ctf()) && rename(folder.ctf().c_str(), outdated.c_str()) != 0)
      fail_on("replace", folder.ctf());
    if (rename(scratch.c_str(), folder.ctf().c_str()) != 0) fail_on("create", folder.ctf());
    ctf::make_durable(folder.path());
    remove_scratch(folder);
    return integrity;
  } catch (const Error& error) {
    if (processes.is_root()) remove_scratch(folder);
    throw Error(
        fmt::format("{0}. The raw data is kept, and 'hpctrace report' reads it. Once that is mended, run: "
                    "hpctrace finish {1}",
                    error.what(), shell_word(folder.path().string())));
  }
}

// A damaged file may yet be restored, and a missing node's folder copied in.
bool may_improve(const trace::Integrity& integrity) {
  return !integrity.damage.empty() || !integrity.missing_ranks().empty();
}

// Only once ctf/ is safely written.
void clear_raw(const TraceFolder& folder, bool keep) {
  if (!fs::exists(folder.owner())) return;
  keep = keep || fs::exists(folder.keep_mark());
  for (const NodeFolder& node : folder.nodes()) {
    const auto shm = node.shm();
    if (!shm) continue;
    if (keep) raw::store_shm(node, *shm);
    shm->remove();
  }
  if (keep) return;
  std::error_code ignored;
  fs::rename(folder.raw(), scratch_folder(folder), ignored);
  remove_scratch(folder);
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
  processes.all_to_all(trace::PackBuffers(processes.size()));
}

}  // namespace

Error still_running(const TraceFolder& folder) {
  return Error{
      fmt::format("the job of {} is still running, and its trace is finished when it ends. Until then, "
                  "'hpctrace where' and 'hpctrace report' read it as it stands.",
                  folder.path().string())};
}

std::optional<trace::Integrity> finish_trace(const TraceFolder& folder, const Installation& installation, bool keep_raw,
                                             trace::Workers& processes, const Progress& progress) {
  if (processes.size() > 1) store_own_shm(folder, processes);
  Descriptor held;
  trace::Integrity integrity;
  bool needs_pass = false;
  if (processes.is_root()) {
    wait_for_job(folder);
    wait_for_other_nodes(folder);
    held = hold_folder(folder);
    remove_scratch(folder);
    if (fs::exists(folder.ctf())) integrity = ctf::FinishedTrace(folder.ctf()).stored_integrity();
    // The raw data of an incomplete trace is kept, and may have been added to since.
    needs_pass = !fs::exists(folder.ctf()) || (may_improve(integrity) && fs::exists(folder.owner()));
  }
  if (processes.broadcast(needs_pass)) {
    raw::RawTrace raw(folder, processes);
    if (processes.broadcast(raw.is_empty() && integrity.events == 0)) {
      if (processes.is_root()) clear_raw(folder, !folder.nodes().empty());
      return std::nullopt;
    }
    integrity = publish(raw, integrity, folder, installation, processes, progress);
  }
  if (!processes.is_root()) return integrity;
  if (keep_raw) try_open(folder.keep_mark(), O_WRONLY | O_CREAT);
  clear_raw(folder, may_improve(integrity));
  return integrity;
}

}  // namespace hpctrace
