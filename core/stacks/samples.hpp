// The call paths of samples. Both functions work on any thread and in a signal handler, and keep errno.
#pragma once

#include <ucontext.h>

#include "core/stacks/calls.hpp"

#pragma GCC visibility push(default)
namespace hpctrace::stacks {

// The path at which a signal has interrupted this thread. One that cannot be had names the reason, so this never
// fails. It takes about 24 KiB of stack.
Site path_of_sample(const ucontext_t& context) noexcept;

// As path_of_call(), for a wrapper of a function in which the thread may block. The path is cut as a sample's is.
Site path_of_wait(const void* return_address) noexcept;

}  // namespace hpctrace::stacks
#pragma GCC visibility pop
