#include "trace/open/open_trace.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "core/job/checkpoint.hpp"
#include "core/support/process.hpp"
#include "trace/clocks/alignment.hpp"
#include "trace/ctf/finished_trace.hpp"
#include "trace/ctf/metadata.hpp"
#include "trace/lttng/direct_trace.hpp"
#include "trace/packed/packed_trace.hpp"
#include "trace/raw/job_state.hpp"
#include "trace/summary/summary_folder.hpp"

namespace hpctrace {
namespace {

bool holds_packets(const NodeFolder& node) {
  std::error_code ignored;
  return std::ranges::any_of(fs::directory_iterator(node.path(), ignored), [&](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    return name.starts_with(NodeFolder::lttng_prefix) || name.starts_with(NodeFolder::fallback_prefix) ||
           name.starts_with(NodeFolder::backlog_prefix) || entry.path() == node.seal() ||
           entry.path() == node.checkpoint();
  });
}

std::unique_ptr<trace::Trace> open_raw(const TraceFolder& folder, Extent extent) {
  constexpr std::size_t large = std::size_t{512} << 20;
  constexpr std::size_t tail = std::size_t{16} << 20;
  trace::Alone alone;
  auto raw = std::make_unique<raw::RawTrace>(folder, alone, !request_checkpoints(folder).empty());
  if (raw->is_empty()) {
    throw Error(folder.path().string() + " holds no events: its job has not called MPI or started OpenMP.");
  }
  if (extent == Extent::recent && raw->bytes() > large) raw->keep_to_the_last(tail);
  clocks::align(*raw, alone);
  return raw;
}

// Empty for a trace that is not finished.
fs::path folder_of(const trace::Trace* opened) {
  if (const auto* found = dynamic_cast<const ctf::FinishedTrace*>(opened)) return fs::absolute(found->folder());
  if (const auto* found = dynamic_cast<const packed::PackedTrace*>(opened)) return fs::absolute(found->folder());
  return {};
}

}  // namespace

// Both are there while `hpctrace pack` ends its work, and then ctf/ is whole as long as it has its metadata.
std::optional<fs::path> finished_events(const TraceFolder& folder) {
  std::error_code ignored;
  if (ctf::is_our_metadata(folder.ctf() / "metadata")) return folder.ctf();
  if (ctf::is_our_metadata(folder.path() / "metadata")) return std::nullopt;
  if (packed::PackedTrace::lies_in(folder.packed())) return folder.packed();
  if (fs::exists(folder.analysis_xml(), ignored) && fs::exists(folder.ctf(), ignored)) return folder.ctf();
  return std::nullopt;
}

std::unique_ptr<trace::Trace> open_finished(const fs::path& events) {
  if (packed::PackedTrace::lies_in(events)) return std::make_unique<packed::PackedTrace>(events);
  return std::make_unique<ctf::FinishedTrace>(events);
}

bool is_finished(const TraceFolder& folder) { return finished_events(folder) || summary::is_finished(folder); }

bool has_raw_data(const TraceFolder& folder) {
  return access(folder.owner().c_str(), F_OK) == 0 || std::ranges::any_of(folder.nodes(), holds_packets);
}

std::unique_ptr<trace::Trace> open_trace(const fs::path& path, Extent extent) {
  const TraceFolder folder(path);
  std::error_code ignored;
  if (!fs::is_directory(path, ignored) || access(path.c_str(), R_OK | X_OK) != 0) throw not_a_trace(path);
  wait_for_collector(folder);
  const Descriptor held = hold_folder(folder);
  if (summary::is_summary(folder)) {
    if (extent == Extent::whole) throw summary::keeps_no_events(folder);
    return summary::open_last_events(folder);
  }
  if (const auto events = finished_events(folder)) return open_finished(*events);
  if (has_raw_data(folder)) return open_raw(folder, extent);
  if (packed::PackedTrace::lies_in(path)) return open_finished(path);
  for (const fs::path& ctf : {path, folder.ctf()}) {
    if (ctf::is_our_metadata(ctf / "metadata") || ctf::FinishedTrace::has_stream_files(ctf))
      return std::make_unique<ctf::FinishedTrace>(ctf);
  }
  if (auto found = direct::DirectTrace::find(path); !found.empty()) {
    return std::make_unique<direct::DirectTrace>(std::move(found));
  }
  throw not_a_trace(path);
}

std::unique_ptr<trace::Trace> open_trace(const fs::path& path, trace::Workers& processes) {
  std::unique_ptr<trace::Trace> opened = processes.is_root() ? open_trace(path) : nullptr;
  const fs::path folder = processes.broadcast(folder_of(opened.get()).string());
  if (processes.is_root() || folder.empty()) return opened;
  if (!fs::exists(folder / "metadata")) {
    throw Error(fmt::format("{} cannot be seen from {}. Put it on a file system that all the processes share.",
                            folder.string(), host_name()));
  }
  return open_finished(folder);
}

Error not_a_trace(const fs::path& path) {
  std::error_code ignored;
  const std::string reason = access(path.c_str(), R_OK) != 0   ? describe_errno(errno)
                             : fs::is_directory(path, ignored) ? "it holds no events of hpctrace"
                                                               : "it is not a folder";
  return Error{fmt::format("{} is not a trace ({}). Give the folder that 'hpctrace run' named when it ended.",
                           path.string(), reason)};
}

}  // namespace hpctrace
