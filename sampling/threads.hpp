// Gives each thread a sampler, from its start or from when we first meet it, until it ends.
#pragma once

#include "sampling/thread_sampler.hpp"

namespace hpctrace::sampling {

// Null for a thread that is not sampled.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local ThreadSampler* current_sampler = nullptr;

// Those that there are, and all later ones. False if the kernel refuses.
bool sample_all_threads() noexcept;

}  // namespace hpctrace::sampling
