#include <fmt/format.h>

#include "output/common/warnings.hpp"
#include "output/text/table.hpp"
#include "output/text/text.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::output {
namespace {

std::string verdict(const analysis::Deadlock& deadlock) {
  const std::vector<int>& cycle = deadlock.cycle;
  if (cycle.empty()) return "No deadlock is proven: no ranks wait for each other in a circle.\n";
  if (cycle.size() == 1) return fmt::format("Deadlock: rank {} waits for itself.\n", cycle.front());
  constexpr std::size_t most_steps = 8;
  std::string text = fmt::format("Deadlock: rank {} waits for", cycle.front());
  for (std::size_t step = 1; step < std::min(cycle.size(), most_steps); ++step)
    text += fmt::format(" rank {}, which waits for", cycle[step]);
  if (cycle.size() > most_steps) text += fmt::format(" a chain of {} more that ends at", cycle.size() - most_steps);
  text += fmt::format(" rank {}.", cycle.front());
  const std::vector<int> all(deadlock.ranks.begin(), deadlock.ranks.end());
  return text + (all.size() > cycle.size() ? fmt::format(" In all, {} wait in circles.\n", format_ranks(all)) : "\n");
}

}  // namespace

std::string where_text(const analysis::Whereabouts& whereabouts) {
  std::string text = paragraph(caveats({}, whereabouts.integrity));
  for (const auto& place : whereabouts.places) {
    text += fmt::format("{}{}: {}{}\n", format_ranks(place.ranks),
                        place.thread ? fmt::format(", thread {}", *place.thread) : "", printable(place.what),
                        place.duration ? " for " + time_text(*place.duration) : "");
  }
  if (whereabouts.integrity.unfinished_ranks.empty()) return text;
  text += "\n" + verdict(whereabouts.deadlock);
  constexpr std::size_t most_clues = 12;
  const auto& clues = whereabouts.clues;
  for (const std::string& clue : std::span(clues).first(std::min(clues.size(), most_clues)))
    text += printable(clue) + "\n";
  if (clues.size() > most_clues) text += fmt::format("... and {} more; --json lists them\n", clues.size() - most_clues);
  return text;
}

}  // namespace hpctrace::output
