// lttng-ust brings threads and sockets into the program. It normally relies on two more preloaded libraries to keep
// them safe; these guards do that work for a library that is loaded later.
#pragma once

namespace hpctrace {

// Without it, a forked child hangs in exit().
void guard_against_fork();

// Without it, a program that closes all its descriptors gets lttng-ust's bytes in its own files.
void guard_descriptors();

}  // namespace hpctrace
