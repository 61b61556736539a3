// Frames of the shapes that real programs have. Each calls `inner`.
#pragma once

namespace hpctrace::test {

using Inner = void();

void in_variable_frame(Inner* inner);
void in_aligned_variable_frame(Inner* inner);
void in_frame_of_megabytes(Inner* inner);
void in_libc(Inner* inner);
void in_signal_handler(Inner* inner);
void in_signal_handler_on_other_stack(Inner* inner);
// Written by hand, without unwind information. It aligns a large buffer, and uses the frame pointer for other things.
extern "C" void in_bare_kernel(Inner* inner);

// Calls through the procedure linkage table and into the vDSO.
void call_libraries();

}  // namespace hpctrace::test
