// A trace's integrity, as every store holds it.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "trace/model/integrity.hpp"

namespace hpctrace::trace {

// Loading throws Error if the text is damaged.
std::string save_integrity(const Integrity& integrity);
Integrity load_integrity(std::string_view text);

// The same as keys of a larger object, without `ranks` and `events`. Reading throws json::exception.
nlohmann::json describe_integrity(const Integrity& integrity);
Integrity read_integrity(const nlohmann::json& description);

}  // namespace hpctrace::trace
