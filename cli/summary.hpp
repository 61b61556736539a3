#pragma once

#include "core/job/trace_folder.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::cli {

// Of those that lie directly in it.
std::uint64_t size_of_files(const fs::path& folder);
// As a word for the shell; relative, where it lies below the working folder.
std::string as_typed(const fs::path& path);

// Finishes the trace, with progress on a terminal, and says on stderr where it is, how whole, and what to do next.
// False if the job recorded nothing.
bool finish_and_summarise(const TraceFolder& folder, bool keep_raw);
// The same with the other processes. The root speaks.
bool finish_and_summarise(const TraceFolder& folder, bool keep_raw, trace::Workers& processes);

}  // namespace hpctrace::cli
