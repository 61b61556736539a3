// Children of a program that must not notice them. They raise no SIGCHLD, its wait() does not see them, and its fork
// handlers do not run.
#pragma once

#include <functional>

namespace hpctrace {

// Both run `become`, which calls exec, in a process outside the program's session. It may share our memory until then.
// They return -1 if that fails, with the reason in errno.

// Else this returns 0 at once.
int start_hidden_program(const std::function<void()>& become);
// Else this returns the exit status.
int run_hidden_program(const std::function<void()>& become);

// Runs `work` on our memory but with no descriptor open, for when the program has used them all up.
void with_own_descriptors(const std::function<void()>& work);

}  // namespace hpctrace
