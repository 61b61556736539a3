// Root's LTTng daemons ignore LTTNG_HOME and would be the machine's, so ours never run as root.
#pragma once

#include "core/support/file.hpp"

namespace hpctrace {

// In a child that is about to become one of LTTng's daemons, or to talk to one. It ends with its parent.
void become_lttng_user();

// Makes a folder that such a child can write to.
void create_lttng_folder(const fs::path& folder);

// A path that is short, has no odd characters, and passes through no folder that the child may not enter.
std::string path_of(const Descriptor& inherited);

// The last line of a daemon's log, in brackets and with a space in front. Empty if there is none.
std::string last_words(const Descriptor& log);

}  // namespace hpctrace
