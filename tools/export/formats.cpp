#include "tools/export/formats.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace hpctrace::exports {

std::string selection_note(const analysis::Selection& selection, const trace::Condition& condition) {
  if (selection.is_everything()) return {};
  std::vector<int> ranks;
  std::ranges::copy_if(condition.ranks, std::back_inserter(ranks), [&](int rank) { return selection.has_rank(rank); });
  return fmt::format("this is a part of a trace: {}, from {:g} s to {:g} s.", format_ranks(ranks),
                     trace::to_seconds(selection.from), trace::to_seconds(selection.clip(condition.end)));
}

std::vector<std::string> caveats(const analysis::Selection& selection, const trace::Condition& condition) {
  std::vector<std::string> lines = condition.flaws();
  for (const std::string& note : condition.notes) lines.push_back("Note: " + note);
  if (!selection.is_everything()) lines.push_back("Note: " + selection_note(selection, condition));
  return lines;
}

}  // namespace hpctrace::exports
