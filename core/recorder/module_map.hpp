// Tells the trace which files are loaded where, so that call sites become source lines after the run.
#pragma once

#include <vector>

#include "core/recorder/thread_recorder.hpp"

#pragma GCC visibility push(default)
namespace hpctrace {

// Defines those that are new since the last call, and returns all.
std::vector<AddressRange> define_loaded_modules() noexcept;
// That then calls `listener` first. There is room for one.
void on_new_modules(void (*listener)()) noexcept;

}  // namespace hpctrace
#pragma GCC visibility pop
