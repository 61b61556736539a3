// How a job that did not end normally stands, in the same words for `where`, the report and the page.
#pragma once

#include "analysis/hang/whereabouts.hpp"
#include "analysis/report/report.hpp"

namespace hpctrace::output {

std::vector<std::string> verdict_lines(const analysis::Whereabouts& whereabouts);
// Past `most` places or clues, the last one counts the rest.
std::vector<std::string> place_lines(const analysis::Whereabouts& whereabouts, std::size_t most);
std::vector<std::string> clue_lines(const analysis::Whereabouts& whereabouts, std::size_t most);

// What a report opens with: the verdict, the places and the clues. Nothing if the job ended normally, or runs on.
std::vector<std::string> opening(const analysis::Report& report);

}  // namespace hpctrace::output
