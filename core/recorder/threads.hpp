// Gives each thread a recorder at its first event, and passes that on to a later thread when it ends.
#pragma once

#include "core/recorder/transport.hpp"

namespace hpctrace {

// Once, before any event.
void record_threads_through(Transport& transport);

}  // namespace hpctrace
