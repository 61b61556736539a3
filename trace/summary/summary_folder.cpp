#include "trace/summary/summary_folder.hpp"

#include <fmt/format.h>

#include "core/job/checkpoint.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"
#include "trace/ctf/finished_trace.hpp"
#include "trace/raw/job_state.hpp"
#include "trace/raw/raw_trace.hpp"
#include "trace/summary/last_events.hpp"
#include "trace/summary/summarise.hpp"

namespace hpctrace::summary {
namespace {

class NoEvents final : public trace::Trace {
 public:
  explicit NoEvents(trace::Integrity integrity) : integrity_(std::move(integrity)) {}
  trace::Integrity read(trace::EventSink& /*sink*/) override { return integrity_; }

 private:
  trace::Integrity integrity_;
};

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::error_code ignored;
    std::string name = (fs::temp_directory_path(ignored) / "hpctrace-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) fail_on("create", name);
    path = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

Error is_empty(const TraceFolder& folder) {
  return Error{folder.path().string() + " holds no totals: its job has not called MPI or started OpenMP."};
}

}  // namespace

bool is_finished(const TraceFolder& folder) {
  std::error_code ignored;
  return fs::exists(folder.summary() / totals_name, ignored);
}

bool is_summary(const TraceFolder& folder) {
  const auto is_marked = [](const NodeFolder& node) {
    std::error_code ignored;
    return fs::exists(node.summary_mark(), ignored);
  };
  // In this order, since finishing takes the marks away.
  return std::ranges::any_of(folder.nodes(), is_marked) || summary::is_finished(folder);
}

Summary read_finished(const TraceFolder& folder) {
  const fs::path path = folder.summary() / totals_name;
  const auto bytes = read_file(path);
  if (!bytes) fail_on("read", path);
  return from_file(*bytes, path);
}

Summary read_summary(const TraceFolder& folder) {
  wait_for_collector(folder);
  const Descriptor held = hold_folder(folder);
  if (summary::is_finished(folder)) return read_finished(folder);
  Summary summary = summarise(folder, !request_checkpoints(folder).empty());
  if (summary.ranks.empty()) throw is_empty(folder);
  return summary;
}

std::unique_ptr<trace::Trace> open_last_events(const TraceFolder& folder) {
  if (summary::is_finished(folder)) {
    const fs::path last = folder.summary() / last_events_name;
    if (fs::exists(last)) return std::make_unique<ctf::FinishedTrace>(last);
    trace::Integrity integrity = read_finished(folder).integrity;
    if (!integrity.unfinished_ranks.empty()) integrity.damage.insert(last.string() + " is missing");
    return std::make_unique<NoEvents>(std::move(integrity));
  }
  const bool is_running = !request_checkpoints(folder).empty() || is_job_running(folder);
  const TemporaryFolder temporary;
  write_last_events(folder, TraceFolder(temporary.path));
  trace::Alone alone;
  // It keeps its files mapped.
  auto last = std::make_unique<raw::RawTrace>(TraceFolder(temporary.path), alone, is_running);
  if (last->is_empty()) throw is_empty(folder);
  return last;
}

Error keeps_no_events(const TraceFolder& folder) {
  const fs::path last = folder.summary() / last_events_name;
  return Error{fmt::format(
      "{} is a summary, which keeps no events. 'hpctrace report', 'compare' and 'where' read it. For this, run the job "
      "again with 'hpctrace run --store packed'.{}",
      printable(folder.path().string()),
      fs::exists(last) ? fmt::format(" Its last events are a trace of their own: {}.", printable(last.string())) : "")};
}

}  // namespace hpctrace::summary
