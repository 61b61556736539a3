// Running the user's command as if we were not there.
#pragma once

#include "core/support/environment.hpp"
#include "core/support/file.hpp"

namespace hpctrace::launch {

// Adds a library to LD_PRELOAD, whatever characters its folder's name holds.
void preload(const fs::path& library, Environment& environment);

// Makes a file that outgrows `ulimit -f` an error for us. The command gets the signal as it would have.
void survive_file_size_limit();

// Returns only if the command cannot be run: after a message, with the status that a shell would give.
int replace_process(std::vector<std::string> command, Environment environment);

// Passes on the signals that are sent to us alone. Returns the status as a shell gives it.
int run_in_foreground(const std::vector<std::string>& command, const Environment& environment);

}  // namespace hpctrace::launch
