// What the user's API and the plug-ins need of the recorder, beyond recording.
#pragma once

#include <string_view>

#pragma GCC visibility push(default)
namespace hpctrace {

// Gives an option of `hpctrace run` a value, which holds unless its variable is set.
// Throws Error if the option or the value is wrong, or if the recorder has started.
void preset(std::string_view option, std::string_view value);

// Whether this thread is starting the recorder. A library call that it makes meanwhile is not the program's.
bool is_starting_recorder() noexcept;

// Whether the filters let this name through. Only after `add_source`.
bool is_selected(std::string_view name, std::string_view group, std::string_view family) noexcept;

// Wakes the collector, and does not wait for it.
void flush_records() noexcept;

}  // namespace hpctrace
#pragma GCC visibility pop
