// A catalog's sites and paths, as every store holds them.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "trace/model/catalog.hpp"

namespace hpctrace::trace {

// Adds the key `sites`, and `paths` if there are any. Without `in_full`, sites are as formats 1 to 3 have them.
void describe_locations(const Catalog& catalog, bool in_full, nlohmann::json& description);
// Into a new catalog. Throws json::exception or Error if they are damaged.
void read_locations(const nlohmann::json& description, Catalog& catalog);

}  // namespace hpctrace::trace
