// LTTNG_HOME does not make LTTng private: it still uses the machine's daemon and fixed names in /dev/shm.
// libhpctrace-lttng-privacy.so closes both gaps, in the collector and its daemons only.
#pragma once

namespace hpctrace {

// The library acts only where this variable is set.
inline constexpr const char* private_lttng_variable = "LTTNG_PRIVATE_FOR_HPCTRACE";

}  // namespace hpctrace
