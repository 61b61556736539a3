#pragma once

#include "core/support/text.hpp"
#include "tools/trace/condition.hpp"

namespace hpctrace::views {

// What is missing from a trace comes first in every view of it.
inline std::string condition_text(const trace::Condition& condition) {
  std::string text;
  for (const std::string& flaw : condition.flaws()) text += flaw + "\n";
  for (const std::string& note : condition.notes) text += "Note: " + printable(note) + "\n";
  return text.empty() ? text : text + "\n";
}

}  // namespace hpctrace::views
