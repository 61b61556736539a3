// Copies a trace of any form into a packed one, in parallel by rank, and then checks the copy against what was read.
#pragma once

#include <functional>

#include "trace/model/trace.hpp"
#include "trace/packed/rank_writer.hpp"
#include "trace/workers/partition.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::packed {

// On up to that many threads of this process.
void for_each_rank(std::span<const int> ranks, std::size_t threads, const std::function<void(int)>& work);

struct Original {
  // A trace that is finished, or can only be read whole.
  static Original of(trace::Trace& trace);

  trace::Trace& trace;
  // About how many events each rank has. None if it can only be read whole, which one process then does.
  std::vector<trace::Partition::Load> loads;
  std::size_t nodes = 1;
  // Its events are as they were recorded, with more than any finished trace keeps of them.
  bool is_unfinished = false;
  // With the other processes: the whole integrity, from what each has found.
  std::function<trace::Integrity(trace::Integrity, trace::Workers&)> join;
  std::optional<Blocking> blocking;  // By default, what suits its size.
};

// With the other processes. `folder` exists and is empty. Returns with all of it safely on disk, or throws Error.
trace::Integrity write_packed(const Original& original, const fs::path& folder, trace::Workers& processes);

}  // namespace hpctrace::packed
