// Reads ctf/. A damaged stream file gives its intact packets, and the condition names the damage.
#pragma once

#include "tools/ctf/layout.hpp"
#include "tools/trace/trace.hpp"

namespace hpctrace::ctf {

class FinishedTrace final : public trace::Trace {
 public:
  explicit FinishedTrace(fs::path folder);

  trace::Condition read(trace::EventSink& sink) override;
  [[nodiscard]] std::vector<std::pair<int, std::uint64_t>> rank_sizes() const override;
  trace::Condition read_ranks(const std::vector<int>& ranks, trace::EventSink& sink) override;
  [[nodiscard]] trace::Condition known_condition() const override { return contents_.condition; }
  [[nodiscard]] const fs::path& folder() const { return folder_; }
  // As it was when the trace was written.
  [[nodiscard]] trace::Condition stored_condition() const;

 private:
  trace::Condition read_in_turns(const std::vector<int>& ranks, std::size_t shortest_turn,
                                 trace::EventSink& sink) const;

  fs::path folder_;
  Contents contents_;
  const trace::Type* gap_;
  const trace::Type* gap_end_;
};

}  // namespace hpctrace::ctf
