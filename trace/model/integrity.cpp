#include "trace/model/integrity.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace hpctrace::trace {
namespace {

void keep_lowest(std::map<std::string, int>& ranks, const std::string& value, int rank) {
  int& lowest = ranks.try_emplace(value, rank).first->second;
  lowest = std::min(lowest, rank);
}

}  // namespace

void Integrity::include(const Integrity& part) {
  if (program.empty()) program = part.program;
  end = std::max(end, part.end);
  events += part.events;
  world_size = std::max(world_size, part.world_size);
  ranks.insert(part.ranks.begin(), part.ranks.end());
  left_out_ranks.insert(part.left_out_ranks.begin(), part.left_out_ranks.end());
  unfinished_ranks.insert(part.unfinished_ranks.begin(), part.unfinished_ranks.end());
  statuses.insert(part.statuses.begin(), part.statuses.end());
  for (const auto& [thread, count] : part.lost) lost[thread] += count;
  damage.insert(part.damage.begin(), part.damage.end());
  notes.insert(part.notes.begin(), part.notes.end());
  for (const auto& [key, values] : part.properties) {
    for (const auto& [value, rank] : values) keep_lowest(properties[key], value, rank);
  }
  for (const auto& [runtime, reasons] : part.unseen) {
    for (const auto& [reason, where] : reasons) unseen[runtime][reason].insert(where.begin(), where.end());
  }
}

void Integrity::note(const Event& event) {
  if (const auto given = event.get_if<core::property>())
    keep_lowest(properties[std::string(given->key)], std::string(given->value), event.rank);
  if (const auto gap = event.get_if<core::unseen>()) unseen[gap->runtime][std::string(gap->reason)].insert(event.rank);
}

std::string Integrity::property(const std::string& key) const {
  const auto found = properties.find(key);
  if (found == properties.end() || found->second.empty()) return {};
  return std::ranges::min_element(found->second, {}, [](const auto& entry) { return entry.second; })->first;
}

std::set<int> Integrity::unseen_ranks(Runtime runtime) const {
  std::set<int> all;
  if (const auto found = unseen.find(runtime); found != unseen.end()) {
    for (const auto& [reason, where] : found->second) all.insert(where.begin(), where.end());
  }
  return all;
}

std::uint64_t Integrity::lost_events() const {
  std::uint64_t total = 0;
  for (const auto& [thread, count] : lost) total += count;
  return total;
}

std::vector<int> Integrity::missing_ranks() const {
  std::vector<int> missing;
  for (int rank = 0; rank < std::min(world_size, largest_job); ++rank) {
    if (!ranks.contains(rank)) missing.push_back(rank);
  }
  return missing;
}

std::vector<std::string> Integrity::flaws() const {
  constexpr std::size_t most_listed = 6;
  std::vector<std::string> found;
  if (!lost.empty()) {
    std::string text = fmt::format("{} lost:", counted(lost_events(), "event"));
    std::size_t listed = 0;
    for (const auto& [where, count] : lost) {
      if (listed++ == most_listed) {
        text += fmt::format(" and more on {},", counted(lost.size() - most_listed, "other thread"));
        break;
      }
      const auto [rank, thread] = where;
      text += rank < 0     ? fmt::format(" {} in LTTng's buffers,", count)
              : thread < 0 ? fmt::format(" {} on rank {},", count, rank)
                           : fmt::format(" {} on rank {} thread {},", count, rank, thread);
    }
    text.back() = '.';
    found.push_back(text);
  }
  std::size_t listed = 0;
  for (const std::string& text : damage) {
    if (listed++ < most_listed) found.push_back("Damage: " + printable(text) + ".");
  }
  if (listed > most_listed) found.push_back(fmt::format("Damage in {}.", counted(listed - most_listed, "more place")));
  const std::vector<int> unfinished(unfinished_ranks.begin(), unfinished_ranks.end());
  if (is_running) {
    found.emplace_back("The job is still running.");
  } else if (!unfinished.empty()) {
    found.push_back(fmt::format("The job did not end normally: {} stopped early.", format_ranks(unfinished)));
  }
  if (const auto missing = missing_ranks(); !missing.empty()) {
    found.push_back(fmt::format("Nothing was recorded from {} of {}.", format_ranks(missing), world_size));
  }
  for (const auto& [runtime, reasons] : unseen) {
    const std::set<int> where = unseen_ranks(runtime);
    found.push_back(fmt::format("Some or all {} on {} was not seen.", runtime == Runtime::mpi ? "MPI" : "OpenMP",
                                format_ranks(std::vector(where.begin(), where.end()))));
  }
  return found;
}

}  // namespace hpctrace::trace
