// Standing between a program and whoever started it, so that neither notices.
#pragma once

#include <csignal>

#include "core/support/file.hpp"

namespace hpctrace::launch {

// Returns how our child `program` ended, and leaves it to be reaped. Until then, each signal that reaches us and not
// the program is passed on, and we stop when it stops. All signals must be blocked. The program waits for `gate` to be
// closed, which we do when we are ready.
siginfo_t follow(pid_t program, Descriptor gate);

}  // namespace hpctrace::launch
