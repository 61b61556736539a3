// Reads ctf/. A damaged stream file gives its intact packets, and the condition names the damage.
#pragma once

#include "tools/ctf/layout.hpp"
#include "tools/trace/trace.hpp"

namespace hpctrace::ctf {

class FinishedTrace final : public trace::Trace {
 public:
  explicit FinishedTrace(fs::path folder);

  trace::Condition read(trace::EventSink& sink) override;
  // As it was when the trace was written.
  [[nodiscard]] trace::Condition stored_condition() const;

 private:
  fs::path folder_;
  Contents contents_;
};

}  // namespace hpctrace::ctf
