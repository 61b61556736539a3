// Keeps a summary's size from growing with the number of samples, or with a program's rarest call paths.
#pragma once

#include "trace/summary/summary.hpp"

namespace hpctrace::summary {

// The frame that stands for those that are left out of a path.
inline constexpr std::string_view left_out_frames = "[other functions]";

// A light path keeps its heavy callers, and its innermost functions if they are heavy in all. No time is dropped.
void prune_samples(std::vector<Summary::Sample>& samples, trace::Catalog& catalog);

// Gives the summary the sites and paths that it uses, under new ids.
void take_locations(const trace::Catalog& catalog, Summary& summary);

}  // namespace hpctrace::summary
