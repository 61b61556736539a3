#include "output/view/seekable.hpp"

#include <cstdlib>

#include "trace/open/open_trace.hpp"
#include "trace/packed/packed_trace.hpp"
#include "trace/packed/write_packed.hpp"

namespace hpctrace::output::view {

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = parent / "hpctrace-view-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_on("create", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Seekable::Seekable(fs::path folder, const fs::path& scratch) : folder_(std::move(folder)), trace_(open_trace(folder_)) {
  if (trace_->can_seek()) {
    place_ = IndexPlace(folder_, *trace_);
    return;
  }
  trace::Alone alone;
  is_running_ = packed::write_packed(packed::Original::of(*trace_), copy_.emplace(scratch).path(), alone).is_running;
  trace_ = open_again();
}

std::unique_ptr<trace::Trace> Seekable::open_again() const {
  return copy_ ? std::make_unique<packed::PackedTrace>(copy_->path(), is_running_) : open_trace(folder_);
}

}  // namespace hpctrace::output::view
