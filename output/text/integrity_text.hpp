#pragma once

#include "core/support/text.hpp"
#include "trace/model/integrity.hpp"

namespace hpctrace::output {

// What is missing from a trace comes first in every view of it.
inline std::string integrity_text(const trace::Integrity& integrity) {
  std::string text;
  for (const std::string& flaw : integrity.flaws()) text += flaw + "\n";
  for (const std::string& note : integrity.notes) text += "Note: " + printable(note) + "\n";
  return text.empty() ? text : text + "\n";
}

}  // namespace hpctrace::output
