// A sleeping thread cannot be sampled: a signal would end its call with EINTR. So libc's blocking calls are timed, by
// pointing the program's imports of them at wrappers.
#pragma once

namespace hpctrace::sampling {

// In all modules, now and later. Only under the dynamic linker's lock, or another thread might be relocating one.
void wrap_blocking_calls();

}  // namespace hpctrace::sampling
