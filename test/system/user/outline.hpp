// A thread's slices as one line of text.
#pragma once

#include "test/support/job.hpp"

namespace hpctrace::test {

// Such as "outer(inner() inner()) last()". OpenMP constructs go without their source line.
inline std::string outline(const Events& events, int rank = 0, int thread = 0) {
  events.expect_proper_nesting();
  std::string text;
  for (const ReadEvent& event : events.with("rank", rank).with("thread", thread)) {
    if (event.name.ends_with("_exit")) text += ")";
    if (!event.name.ends_with("_enter")) continue;
    const std::string label =
        event.provider == "hpctrace_omp" ? event.name.substr(0, event.name.rfind('_')) : event.text("name");
    text += (text.ends_with(')') ? " " : "") + label + "(";
  }
  return text;
}

}  // namespace hpctrace::test
