// What the trace does not show of one rank's MPI calls.
#pragma once

#include "trace/model/event.hpp"

namespace hpctrace::trace {

// Whether the filter that this core event describes lets such events through.
bool filter_records(const Event& filter, std::string_view name, std::string_view group, std::string_view source);

struct BlindSpots {
  // Takes the core's events.
  void note(const Event& event);

  // Whether a request made at that time may have completed unseen.
  [[nodiscard]] bool may_hide_completion(trace::Time since) const { return since < hides_completions_until; }
  // Whether its handle may since have gone to a request that was not recorded.
  [[nodiscard]] bool may_hide_reuse(trace::Time since) const {
    return may_hide_completion(since) && since < last_hidden_post;
  }

  bool has_lost_order = false;  // Calls are missing that were not counted.
  bool is_partial = false;      // Some of its traffic may be missing.
  bool hides_cancel = false;
  Time hides_completions_until{};
  Time last_hidden_post{};
};

}  // namespace hpctrace::trace
