#include "output/common/warnings.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace hpctrace::output {

std::string selection_note(const analysis::Selection& selection, const trace::Integrity& integrity) {
  return fmt::format("this is a part of a trace: {}, from {:g} s to {:g} s.",
                     format_ranks(selection.ranks_of(integrity)), trace::to_seconds(selection.from),
                     trace::to_seconds(selection.clip(integrity.end)));
}

std::vector<std::string> caveats(const analysis::Selection& selection, const trace::Integrity& integrity) {
  std::vector<std::string> lines = integrity.flaws();
  for (const std::string& note : integrity.notes) lines.push_back("Note: " + note);
  if (!selection.is_everything()) lines.push_back("Note: " + selection_note(selection, integrity));
  return lines;
}

}  // namespace hpctrace::output
