// Keeps a summary's size from growing with the number of samples, or with a program's rarest call paths.
#pragma once

#include "trace/summary/summary.hpp"

namespace hpctrace::summary {

// The frame that stands for those that are left out of a path.
inline constexpr std::string_view left_out_frames = "[other functions]";

SiteId left_out_site(trace::Catalog& catalog, Owner owner = Owner::program);

// By source, name, site and path.
using Calls = std::map<std::tuple<Source, std::string, SiteId, PathId>, Row>;
void add_to(Row& sum, const Row& more);

// The paths with least time keep only their innermost frame. No call is dropped.
void prune_calls(Calls& calls, trace::Catalog& catalog);

// A light path keeps its heavy callers, and its innermost functions if they are heavy in all. No time is dropped.
void prune_samples(std::vector<Summary::Sample>& samples, trace::Catalog& catalog);

// Gives the summary the sites and paths that it uses, under new ids.
void take_locations(const trace::Catalog& catalog, Summary& summary);

}  // namespace hpctrace::summary
