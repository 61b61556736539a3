// Threads that were ready to run and had no core: because they share too few, or because something else took them.
#pragma once

#include "analysis/findings/problems.hpp"

namespace hpctrace::analysis::findings {

// Threads of one node that outnumber the CPUs which they may use, and wait for them.
struct Crowd {
  std::string cpus;  // "0-1".
  std::size_t cpu_count = 0;
  std::vector<const ThreadUse*> threads;
};

// Those that wait longest come first. No thread is in two.
std::vector<Crowd> crowds_in(const Facts& facts);

// Whether there is a crowd, or other processes leave the job's threads hardly any time.
bool lacks_cores(const Facts& facts);

// `starved` has the waits and calls that the lack of a core explains, and may be null.
std::optional<Finding> on_cores(const Facts& facts, std::span<const Crowd> crowds, const Problem* starved);

}  // namespace hpctrace::analysis::findings
