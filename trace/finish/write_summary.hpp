// The pass from a summary's raw data to its finished form.
#pragma once

#include <optional>

#include "core/job/trace_folder.hpp"
#include "trace/model/integrity.hpp"

namespace hpctrace {

// `target` exists and is empty. Returns with all of it safely on disk, or with nothing if the job recorded nothing.
std::optional<trace::Integrity> write_summary(const TraceFolder& folder, const fs::path& target);

}  // namespace hpctrace
