// The call paths of samples.
#pragma once

#include <ucontext.h>

#include "core/events/stacks.hpp"

#pragma GCC visibility push(default)
namespace hpctrace::stacks {

// After add_source(), and not in a signal handler. False if this process can have no paths.
bool start() noexcept;

// Not in a signal handler. It maps the memory that the calling thread's unwinding needs, and learns where its stack
// lies. That memory is let go when the thread ends.
void prepare_thread() noexcept;

// The path at which a signal has interrupted this thread. A path that cannot be had names the reason, so this never
// fails. It is safe in a signal handler, keeps errno, and takes under 3 KiB of stack. It must not interrupt itself.
Site path_of_sample(const ucontext_t& context) noexcept;

}  // namespace hpctrace::stacks
#pragma GCC visibility pop
