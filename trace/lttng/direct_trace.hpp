// Reads what direct mode left in a user's own LTTng session.
//
// Such a trace has whatever layout and contexts the user chose, so libbabeltrace2 decodes it. The events then get
// the same mending as raw ones: source lines for addresses, and late OpenMP ends clipped.
#pragma once

#include "trace/model/trace.hpp"

namespace hpctrace::direct {

class DirectTrace final : public trace::Trace {
 public:
  explicit DirectTrace(std::vector<fs::path> folders) : folders_(std::move(folders)) {}

  // The CTF traces at or below `root` that have our typed events.
  static std::vector<fs::path> find(const fs::path& root);

  trace::Integrity read(trace::EventSink& sink) override;

 private:
  std::vector<fs::path> folders_;
};

}  // namespace hpctrace::direct
