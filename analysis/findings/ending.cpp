#include "analysis/findings/ending.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/hang/verdict.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::analysis::findings {
namespace {

using Kind = Finding::Kind;
using Places = std::vector<const Whereabouts::Place*>;

Places places_of(const Whereabouts& whereabouts, const std::set<int>& ranks) {
  Places found;
  for (const Whereabouts::Place& place : whereabouts.places) {
    if (std::ranges::any_of(place.ranks, [&](int rank) { return ranks.contains(rank); })) found.push_back(&place);
  }
  return found;
}

std::string text_of(const Places& places) {
  constexpr std::size_t most_places = 3;
  std::string text;
  for (const Whereabouts::Place* place : std::span(places).first(std::min(places.size(), most_places))) {
    text += fmt::format(" On {}{}: {}{}.", format_ranks(place->ranks),
                        place->thread ? fmt::format(", thread {}", *place->thread) : "", place->what,
                        place->duration ? " for " + time_text(*place->duration) : "");
  }
  return text;
}

SiteId id_of(const Facts& facts, const SourceLine& site) {
  const auto found = std::ranges::find(facts.sites, site);
  return found == facts.sites.end() ? unknown_site : static_cast<SiteId>(found - facts.sites.begin());
}

}  // namespace

std::optional<Finding> on_ending(const Facts& facts, const Whereabouts& whereabouts, const Problem* stuck) {
  Finding finding{.kind = Kind::stopped, .text = std::string(trim(verdict(whereabouts)))};
  std::ranges::replace(finding.text, '\n', ' ');
  if (stuck != nullptr) {
    finding.cost = stuck->cost();
    finding.share = facts.share_of(finding.cost);
    finding.worst = stuck->top().worst;
  }

  std::set<int> ranks = whereabouts.deadlock.ranks;
  if (!ranks.empty()) {
    finding.kind = Kind::deadlock;
  } else if (!whereabouts.deaths.empty()) {
    finding.kind = Kind::died;
    for (const auto& death : whereabouts.deaths) ranks.insert(death.rank);
    const auto& first = whereabouts.deaths.front();
    finding.site = id_of(facts, first.site);
    finding.worst = Span{{first.rank, 0}, first.time - std::min(first.time, facts.run_time() / 20), first.time};
  } else if (facts.integrity.is_running && finding.share < 0.1) {
    return std::nullopt;
  } else {
    ranks = facts.integrity.unfinished_ranks;
    finding.text = (facts.integrity.is_running ? "The job is still running. " : "The job was stopped. ") + finding.text;
  }
  finding.ranks.assign(ranks.begin(), ranks.end());
  if (const Places places = places_of(whereabouts, ranks); finding.kind != Kind::died && !places.empty()) {
    finding.text += text_of(places);
    finding.site = id_of(facts, places.front()->site);
  }
  return finding;
}

}  // namespace hpctrace::analysis::findings
