// Follows the processes and rings of one shm folder, and moves their packets to the store until the job has ended.
#pragma once

#include <map>
#include <set>

#include "collector/exit_status.hpp"
#include "collector/job_watch.hpp"
#include "collector/shm_backup.hpp"
#include "collector/sinks/packet_store.hpp"
#include "collector/summary/summariser.hpp"
#include "core/job/checkpoint.hpp"

namespace hpctrace {

class Collector {
 public:
  // `relay` is null where the node writes into the trace itself.
  Collector(const ShmFolder& shm, const NodeFolder& node, const Settings& settings, const Installation& installation,
            RelayLink* relay);

  // Returns with the node sealed and the shm folder gone. The result is the number of ranks that ran here.
  std::size_t run();

 private:
  struct Process {
    fs::path file;
    Mapping memory;
    bool ended = false;
    std::optional<ExitStatus> exit_status{};
    std::uint32_t status = 0;

    [[nodiscard]] ProcessBlock& block() const { return *memory.as<ProcessBlock>(); }
  };
  struct Stream {
    Mapping memory;
    Ring ring;
    RingReader reader;
  };

  [[nodiscard]] bool has_writers() const;
  [[nodiscard]] std::chrono::microseconds sleep_time() const;
  void find_new_files();
  void notice_ended_processes();
  bool drain();
  void watch();
  [[nodiscard]] bool job_has_ended();

  const ShmFolder& shm_;
  ClockKind clock_;
  PacketStore store_;
  std::optional<summary::Summariser> summariser_;
  JobWatch watch_;
  Checkpoints checkpoints_;
  ShmBackup backup_;
  std::optional<std::uint32_t> files_seen_;
  std::map<std::uint64_t, Process> processes_;
  std::map<fs::path, Stream> streams_;
  std::set<int> ranks_seen_;
};

}  // namespace hpctrace
