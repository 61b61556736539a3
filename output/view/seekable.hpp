// A trace in which any window can be read. Of one that has no such index, as while its job runs, it is a packed copy.
#pragma once

#include "output/view/block_file.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::output::view {

// A new folder that only this user can enter. It goes with all that is in it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

class Seekable {
 public:
  // Any copy goes in `scratch`.
  Seekable(fs::path folder, const fs::path& scratch);

  [[nodiscard]] trace::Trace& trace() const { return *trace_; }
  // For a reading of its own.
  [[nodiscard]] std::unique_ptr<trace::Trace> open_again() const;
  [[nodiscard]] const IndexPlace& place() const { return place_; }

 private:
  fs::path folder_;
  std::optional<TemporaryFolder> copy_;
  std::unique_ptr<trace::Trace> trace_;
  IndexPlace place_;
  bool is_running_ = false;
};

}  // namespace hpctrace::output::view
