#include "output/common/ending.hpp"
#include "output/common/warnings.hpp"
#include "output/text/table.hpp"
#include "output/text/text.hpp"

namespace hpctrace::output {

std::string where_text(const analysis::Whereabouts& whereabouts) {
  std::string text = paragraph(caveats({}, whereabouts.integrity)) + paragraph(place_lines(whereabouts, SIZE_MAX));
  if (!whereabouts.integrity.unfinished_ranks.empty()) {
    std::vector<std::string> lines = verdict_lines(whereabouts);
    std::ranges::copy(clue_lines(whereabouts, 12), std::back_inserter(lines));
    text += paragraph(lines);
  }
  return text.substr(0, text.size() - 1);
}

}  // namespace hpctrace::output
