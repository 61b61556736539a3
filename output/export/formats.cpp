#include "output/export/formats.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace hpctrace::exports {

std::string selection_note(const analysis::Selection& selection, const trace::Integrity& integrity) {
  if (selection.is_everything()) return {};
  std::vector<int> ranks;
  std::ranges::copy_if(integrity.ranks, std::back_inserter(ranks), [&](int rank) { return selection.has_rank(rank); });
  return fmt::format("this is a part of a trace: {}, from {:g} s to {:g} s.", format_ranks(ranks),
                     trace::to_seconds(selection.from), trace::to_seconds(selection.clip(integrity.end)));
}

std::vector<std::string> caveats(const analysis::Selection& selection, const trace::Integrity& integrity) {
  std::vector<std::string> lines = integrity.flaws();
  for (const std::string& note : integrity.notes) lines.push_back("Note: " + note);
  if (!selection.is_everything()) lines.push_back("Note: " + selection_note(selection, integrity));
  return lines;
}

}  // namespace hpctrace::exports
