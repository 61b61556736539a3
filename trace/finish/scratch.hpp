// Hidden folders in a trace, for what is half made or half removed. Finishers on several hosts may work at once.
#pragma once

#include "core/job/trace_folder.hpp"

namespace hpctrace {

// This process's own. It is not made yet.
fs::path scratch_folder(const TraceFolder& folder);

// Makes this process's own the folder `target`, in place of any that is there.
void publish_scratch(const TraceFolder& folder, const fs::path& target);

// Renames `part`, which needs no free space, for `remove_scratch` to remove. False leaves the reason in errno.
bool discard(const TraceFolder& folder, const fs::path& part);

// Removes ours, what was discarded, and those of this host's dead finishers. Returns those that may be in use.
std::vector<fs::path> remove_scratch(const TraceFolder& folder);

}  // namespace hpctrace
