// Starting the collector from inside a program that must not notice.
#pragma once

#include "core/job/shm_folder.hpp"
#include "core/support/environment.hpp"
#include "core/support/installation.hpp"

namespace hpctrace {

// Starts a collector unless one runs. False if none runs now, because too many have died or it cannot be started.
// In the second case, errno has the reason.
bool ensure_collector(const ShmFolder& shm, const Installation& installation, const Environment& environment);

// Whether one of the user's running LTTng sessions asks for our events.
bool user_session_wants_events(const Installation& installation, const Environment& environment);

// The collector inherits its lock as this descriptor.
inline constexpr int collector_lock_descriptor = 3;

}  // namespace hpctrace
