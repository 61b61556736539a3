#include "output/view/seekable.hpp"

#include <cstdlib>

#include "trace/open/open_trace.hpp"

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

Seekable::Seekable(fs::path folder, const fs::path& /*scratch*/) : folder_(std::move(folder)), trace_(open_trace(folder_)) {
  if (trace_->can_seek()) {
    place_ = IndexPlace(folder_, *trace_);
    return;
  }
  throw Error(folder_.string() + " is not finished. Run hpctrace finish on it first.");
}

std::unique_ptr<trace::Trace> Seekable::open_again() const {
  return open_trace(folder_);
}

}  // namespace hpctrace::output::view
