// What comes before and after the pass over raw packets, whichever store it writes.
#pragma once

#include <functional>

#include "trace/raw/raw_trace.hpp"

namespace hpctrace {

class Discard final : public trace::EventSink {
 public:
  void add(const trace::Event& /*event*/) override {}
};

// With the other processes: aligns the clocks and has all number the sites alike, and then calls `write`.
void with_raw_pass(raw::RawTrace& raw, trace::Workers& processes, const std::function<void()>& write);

// Like `write_ctf`, for the packed store.
trace::Integrity write_packed(raw::RawTrace& raw, const fs::path& folder, trace::Workers& processes);

}  // namespace hpctrace
