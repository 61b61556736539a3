// What every process must know of a node, whichever of them reads its packets.
#pragma once

#include "trace/model/integrity.hpp"
#include "trace/raw/packet_index.hpp"

namespace hpctrace::raw {

struct NodeSurvey {
  struct Process {
    std::uint64_t id = 0;
    std::uint64_t bytes = 0;
    int rank = 0;
    std::uint32_t threads = 0;
    std::optional<ClockSample> started;
    std::int64_t started_wall_time = 0;
  };

  // Adds the lines of its event types to `types`.
  static NodeSurvey of(const NodeFolder& node, const PacketIndex& index, bool runs_elsewhere,
                       std::set<std::string>& types);

  // Null unless one has recorded its start.
  [[nodiscard]] const Process* first_process() const;

  static auto members(auto& self) {
    return std::tie(self.host, self.processes, self.first_sample, self.last_sample, self.integrity, self.broken_packets,
                    self.jobs);
  }

  std::string host;
  std::vector<Process> processes;
  ClockSample first_sample{};
  ClockSample last_sample{};
  trace::Integrity integrity;
  std::set<std::string> broken_packets;
  std::set<std::string> jobs;  // That have written to its folder. Older traces name none.
};

}  // namespace hpctrace::raw
