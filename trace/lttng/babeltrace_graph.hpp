#pragma once

#include <babeltrace2/babeltrace.h>

#include <functional>
#include <vector>

#include "core/support/file.hpp"

namespace hpctrace::direct {

// Gives every message of these CTF traces, in time order. Throws Error if they cannot be read.
void read_messages(const std::vector<fs::path>& folders, const std::function<void(const bt_message*)>& visit);

}  // namespace hpctrace::direct
