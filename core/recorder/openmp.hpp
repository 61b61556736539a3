// What the sources of OpenMP events share. A process may have several runtimes, of either kind.
#pragma once

#include "core/events/openmp.hpp"
#include "core/recorder/recorder.hpp"

namespace hpctrace {
class LoadedModule;
}

#pragma GCC visibility push(default)
namespace hpctrace::omp {

// Starts the recorder if need be, and names the runtime in the trace. False if this process is not being recorded.
bool add_runtime(std::string_view description) noexcept;
// A runtime has taken us as its tool.
void note_ompt_start() noexcept;

// Under whatever file name. LLVM's and Intel's runtimes have its functions too, and are not.
bool is_libgomp(const LoadedModule& module);

// Warns of each module whose parallel regions pass us by, once.
void warn_of_unseen() noexcept;

// The first of `count` consecutive ids that nothing else in the process has.
Id reserve_ids(U64 count) noexcept;

}  // namespace hpctrace::omp
#pragma GCC visibility pop

namespace hpctrace::omp {

// Threads draw from blocks of their own, so that they rarely touch the shared counter.
inline constexpr Id id_block = 1024;
inline Id next_id() noexcept {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local Id last = id_block - 1;
  last = last % id_block == id_block - 1 ? reserve_ids(1) : last + 1;
  return last;
}

}  // namespace hpctrace::omp
