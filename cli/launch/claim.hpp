// The folder of a trace that this process will finish.
#pragma once

#include "core/job/trace_folder.hpp"

namespace hpctrace::launch {

Error already_taken(const fs::path& folder);

class Claim {
 public:
  // Takes the first free default name if none is `wanted`. Throws Error.
  explicit Claim(const std::optional<fs::path>& wanted);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  // Leaves no trace of a folder to which no node has come.
  ~Claim();

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const TraceFolder& folder() const { return folder_; }

 private:
  std::string id_;
  bool folder_existed_;
  TraceFolder folder_;
  // Locked, which tells the collector to leave finishing to us. If we are killed, it takes that on again.
  Descriptor owner_;
};

}  // namespace hpctrace::launch
