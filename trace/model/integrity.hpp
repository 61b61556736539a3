// How whole a trace is, and how it came about.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "trace/model/event.hpp"

namespace hpctrace::trace {

inline constexpr int largest_job = 1 << 22;  // In ranks. A damaged size must not fill the memory.

// How a node's times were moved from where its wall clock put them.
struct NodeTiming {
  enum Source : std::uint8_t { reference, traffic, wall_clock };
  std::string host;
  std::vector<int> ranks;
  Source source = reference;
  double offset = 0;       // In seconds, at the trace's start.
  double drift = 0;        // In seconds a second.
  double uncertainty = 0;  // In seconds; known only where the source is traffic.

  static auto members(auto& self) {
    return std::tie(self.host, self.ranks, self.source, self.offset, self.drift, self.uncertainty);
  }
};

struct Integrity {
  std::string transport;  // "lttng", "file" or "direct".
  std::string program;
  std::int64_t origin = 0;  // Time 0, in nanoseconds since 1970.
  Time end{};               // The last moment at which the job was seen.
  std::uint64_t events = 0;

  int world_size = 0;
  std::vector<NodeTiming> nodes;
  std::set<int> ranks;
  std::set<int> left_out_ranks;    // By the rank filter.
  std::set<int> unfinished_ranks;  // They did not end normally, or have not ended yet.
  std::map<int, int> statuses;     // By rank, as wait() gives them. Only where it is known, and not 0.
  bool is_running = false;

  // By rank and thread; -1 where that is not known.
  std::map<std::pair<int, int>, std::uint64_t> lost;
  std::set<std::string> damage;
  // What the user chose not to record, and warnings given during the run.
  std::set<std::string> notes;

  // What was run and on what. By key and value: the lowest rank that gave that value.
  std::map<std::string, std::map<std::string, int>> properties;
  // By runtime and reason: the ranks with calls that passed us by.
  std::map<Runtime, std::map<std::string, std::set<int>>> unseen;

  static auto members(auto& self) {
    return std::tie(self.transport, self.program, self.origin, self.end, self.events, self.world_size, self.nodes,
                    self.ranks, self.left_out_ranks, self.unfinished_ranks, self.is_running, self.lost, self.damage,
                    self.notes, self.properties, self.unseen, self.statuses);
  }

  // Adds what was found in some of the ranks.
  void include(const Integrity& part);

  // Takes core::property and core::unseen, and ignores other events.
  void note(const Event& event);

  // The lowest rank's; empty if there is none.
  [[nodiscard]] std::string property(const std::string& key) const;
  [[nodiscard]] std::set<int> unseen_ranks(Runtime runtime) const;

  [[nodiscard]] std::uint64_t lost_events() const;
  [[nodiscard]] std::vector<int> missing_ranks() const;
  // One sentence for each reason why the trace is not whole. None if it is.
  [[nodiscard]] std::vector<std::string> flaws() const;
};

}  // namespace hpctrace::trace
