// The pass from raw packets to CTF: it aligns the clocks, and then writes in parallel by rank.
#pragma once

#include <functional>

#include "trace/raw/raw_trace.hpp"

namespace hpctrace {

class Discard final : public trace::EventSink {
 public:
  void add(const trace::Event& /*event*/) override {}
};

// Told now and then what share is done, from 0 to 1.
using Progress = std::function<void(double)>;

// With the other processes. `folder` exists and is empty. Returns with all of it safely on disk.
trace::Integrity write_ctf(raw::RawTrace& raw, const fs::path& folder, trace::Workers& processes,
                           const Progress& progress);

}  // namespace hpctrace
