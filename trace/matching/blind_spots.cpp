#include "trace/matching/blind_spots.hpp"

#include <algorithm>

#include "core/events/mpi_meanings.hpp"
#include "core/job/settings.hpp"
#include "core/support/text.hpp"

namespace hpctrace::trace {
namespace {

bool filters_completions(const Event& filter) {
  return std::ranges::any_of(split(mpi::request_enders, " "), [&](std::string_view name) {
    return !filter_records(filter, name, "point-to-point", "mpi");
  });
}

}  // namespace

bool filter_records(const Event& filter, std::string_view name, std::string_view group, std::string_view source) {
  Settings settings;
  for (const std::string_view pattern : split(filter.as<core::filter>().include, ","))
    settings.include.emplace_back(pattern);
  for (const std::string_view pattern : split(filter.as<core::filter>().exclude, ","))
    settings.exclude.emplace_back(pattern);
  return settings.records(name, group, source);
}

void BlindSpots::note(const Event& event) {
  if (event.is(core::lost_enter, core::overwritten)) {
    has_lost_order = is_partial = true;
    hides_completions_until = std::max(hides_completions_until, event.time);
    last_hidden_post = event.time;
  } else if (event.is(core::recording_paused)) {
    is_partial = true;
    hides_completions_until = std::max(hides_completions_until, event.time);
  } else if (const auto gap = event.get_if<core::unseen>(); gap && gap->runtime == Runtime::mpi) {
    has_lost_order = is_partial = true;
    hides_completions_until = last_hidden_post = trace::never;
  } else if (event.is(core::filter)) {
    is_partial = true;
    if (filters_completions(event)) hides_completions_until = trace::never;
  }
}

}  // namespace hpctrace::trace
