#include "analysis/compare/flames.hpp"

#include <algorithm>

namespace hpctrace::analysis::compare {
namespace {

std::vector<Run::Frame> flat_frames(const Run& run) {
  std::vector<Run::Frame> frames(1);
  for (const Run::Function& function : run.functions) {
    if (function.seconds > 0) frames.push_back({0, function.name, function.site, function.seconds});
  }
  return frames;
}

}  // namespace

std::vector<Flame> flames_of(const Side& before, const Side& after) {
  bool has_trees = true;
  for (const Side* side : {&before, &after}) {
    for (const Run& run : side->runs) {
      if (run.functions.empty()) return {};
      has_trees = has_trees && !run.frames.empty();
    }
  }
  std::vector<Flame> flames{{.name = "all", .site = {}}};
  std::map<std::pair<std::size_t, std::string>, std::size_t> known;
  for (const auto& [side, time] : {std::pair(&before, &Flame::before), std::pair(&after, &Flame::after)}) {
    for (const Run& run : side->runs) {
      const std::vector<Run::Frame> frames = has_trees ? run.frames : flat_frames(run);
      std::vector<std::size_t> places(frames.size());
      for (std::size_t i = 1; i < frames.size(); ++i) {
        const Run::Frame& frame = frames[i];
        const auto [entry, is_new] = known.try_emplace({places.at(frame.caller), frame.name}, flames.size());
        if (is_new) flames.push_back({.caller = entry->first.first, .name = frame.name, .site = {}});
        Flame& flame = flames[places[i] = entry->second];
        flame.site = frame.site;
        flame.*time += frame.seconds / run.threads / static_cast<double>(side->runs.size());
      }
    }
  }
  return flames;
}

void name_callers(const std::vector<Flame>& flames, std::vector<Change>& changes) {
  struct Caller {
    double difference = 0;
    std::string_view site;
  };
  std::map<std::string_view, std::map<std::string_view, Caller>> by_callee;
  for (const Flame& flame : flames) {
    if (flame.caller == 0) continue;
    Caller& caller = by_callee[flame.name][flames[flame.caller].name];
    caller = {caller.difference + flame.after - flame.before, flames[flame.caller].site};
  }
  for (Change& change : changes) {
    const auto callers = by_callee.find(change.function);
    if (change.kind != Change::Kind::function || callers == by_callee.end()) continue;
    double moved = 0;
    for (const auto& [name, caller] : callers->second) moved += std::abs(caller.difference);
    const std::string place = place_of(change.site);
    for (const auto& [name, caller] : callers->second) {
      // A function of a library says little by itself, even with one caller.
      const bool is_library = place.find(':') == std::string::npos && place != place_of(caller.site);
      if (3 * std::abs(caller.difference) > 2 * moved && name != change.function &&
          (is_library || callers->second.size() > 1))
        change.caller = name;
    }
  }
}

}  // namespace hpctrace::analysis::compare
