// An output that is written under another name, and appears whole or not at all.
#pragma once

#include "core/support/file.hpp"

namespace hpctrace::cli {

class StagedOutput {
 public:
  enum class Kind : bool { file, folder };
  enum class Existing : bool { keep, replace };

  // Throws Error if `target` cannot be written, or holds something that must be kept.
  // For a file, "-", a pipe or a device is written directly.
  StagedOutput(const fs::path& target, Kind kind, Existing existing);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  // An empty file or folder.
  [[nodiscard]] const fs::path& path() const { return stage_.empty() ? target_ : stage_; }
  void publish();

 private:
  void check_target() const;

  fs::path target_;
  Kind kind_;
  Existing existing_;
  fs::path stage_;
};

}  // namespace hpctrace::cli
