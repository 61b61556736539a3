// For `hpctrace doctor`: sends one packet the way that a job's would go.
#pragma once

#include "core/support/installation.hpp"

namespace hpctrace {

// "ok", or the reason why LTTng cannot be used.
std::string try_lttng(const Installation& installation, const fs::path& shm_dir);

}  // namespace hpctrace
