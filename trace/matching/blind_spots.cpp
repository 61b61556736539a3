#include "trace/matching/blind_spots.hpp"

#include <algorithm>

#include "core/job/settings.hpp"
#include "core/support/text.hpp"

namespace hpctrace::trace {
namespace {

bool filters_completions(const Event& filter) {
  return std::ranges::any_of(
      split("MPI_Wait MPI_Waitall MPI_Waitany MPI_Waitsome MPI_Test MPI_Testall MPI_Testany "
            "MPI_Testsome MPI_Request_free",
            " "),
      [&](std::string_view name) { return !filter_records(filter, name, "point-to-point", "mpi"); });
}

}  // namespace

bool filter_records(const Event& filter, std::string_view name, std::string_view group, std::string_view source) {
  Settings settings;
  for (const std::string_view pattern : split(filter.text("include"), ",")) settings.include.emplace_back(pattern);
  for (const std::string_view pattern : split(filter.text("exclude"), ",")) settings.exclude.emplace_back(pattern);
  return settings.records(name, group, source);
}

void BlindSpots::note(const Event& event) {
  const std::string& name = event.type->name;
  if (name == "lost_enter" || name == "overwritten") {
    has_lost_order = is_partial = true;
    hides_completions_until = std::max(hides_completions_until, event.time);
    last_hidden_post = event.time;
  } else if (name == "recording_paused") {
    is_partial = true;
    hides_completions_until = std::max(hides_completions_until, event.time);
  } else if (name == "filter") {
    is_partial = true;
    if (filters_completions(event)) hides_completions_until = trace::never;
  }
}

}  // namespace hpctrace::trace
