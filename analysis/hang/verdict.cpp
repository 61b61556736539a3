#include "analysis/hang/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/support/text.hpp"

namespace hpctrace::analysis {
namespace {

std::string sentences(const Deadlock& deadlock) {
  const std::vector<int>& cycle = deadlock.cycle;
  if (cycle.size() == 1) return fmt::format("Deadlock: rank {} waits for itself.", cycle.front());
  constexpr std::size_t most_steps = 8;
  std::string text = fmt::format("Deadlock: rank {} waits for", cycle.front());
  for (std::size_t step = 1; step < std::min(cycle.size(), most_steps); ++step)
    text += fmt::format(" rank {}, which waits for", cycle[step]);
  if (cycle.size() > most_steps) text += fmt::format(" a chain of {} more that ends at", cycle.size() - most_steps);
  text += fmt::format(" rank {}.", cycle.front());
  const std::vector<int> all(deadlock.ranks.begin(), deadlock.ranks.end());
  return all.size() > cycle.size() ? text + fmt::format(" In all, {} wait in circles.", format_ranks(all)) : text;
}

std::string sentences(const std::vector<Death>& deaths) {
  const Death& first = deaths.front();
  std::string text = first.how.empty() ? fmt::format(
                                             "Rank {} died, or had not come back when the job was killed: it "
                                             "was {}.",
                                             first.rank, first.where)
                                       : fmt::format("Rank {} died: it {} {}.", first.rank, first.how, first.where);
  std::vector<int> others;
  for (const Death& death : std::span(deaths).subspan(1)) others.push_back(death.rank);
  std::ranges::sort(others);
  return others.empty() ? text : text + fmt::format(" So did {}.", format_ranks(others));
}

}  // namespace

std::string verdict(const Whereabouts& whereabouts) {
  std::vector<std::string> parts;
  if (!whereabouts.deadlock.cycle.empty()) parts.push_back(sentences(whereabouts.deadlock));
  if (!whereabouts.deaths.empty()) parts.push_back(sentences(whereabouts.deaths));
  if (parts.empty() && !whereabouts.integrity.unfinished_ranks.empty())
    return "No deadlock is proven: no ranks wait for each other in a circle.";
  return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace hpctrace::analysis
