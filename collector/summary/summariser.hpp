// Takes the place of the store's sink under --store summary: it folds each process's packets and keeps only totals.
//
// A packet leaves its ring only once totals that hold it are saved in the shm folder, so a kill loses nothing. The fold
// stays a packet or two behind. What lies beyond it when a process dies are that process's last events.
#pragma once

#include <deque>

#include "collector/sinks/packet_store.hpp"
#include "collector/summary/fold.hpp"

namespace hpctrace::summary {

// The store that goes with it. It only takes what is put aside, and keeps in touch with a relay.
PacketStore open_store(const NodeFolder& node, RelayLink* relay);

class Summariser {
 public:
  Summariser(const ShmFolder& shm, NodeFolder node, PacketStore& store);

  // Before each `fold`, every ring that there is. The reader stays where it is until it is drained.
  void offer(Ring ring, RingReader& reader, bool has_process_ended);
  // Does what is due. True if any packet was released.
  bool fold();

 private:
  using Clock = std::chrono::steady_clock;

  struct Source {
    Ring ring;
    RingReader* reader;
    std::deque<std::string_view> held{};  // Taken, and not released.
  };
  // How far to fold.
  struct Cuts {
    Ticks events{};
    Ticks samples{};
  };
  struct Process {
    std::int32_t rank = 0;
    std::unique_ptr<Fold> fold;  // Null once its totals are stored for good.
    std::vector<Source> sources;
    bool has_ended = false;
    bool is_offered = false;
    bool is_in_shm = true;
    Clock::time_point next_round{};
  };

  bool fold(std::uint64_t id, Process& process);
  std::size_t fold_until(std::uint64_t id, Process& process, Cuts cuts);
  void store_for_good(std::uint64_t id, Process& process, Cuts cuts);
  static void release_all(Process& process);
  std::string save(std::uint64_t id, const Process& process);
  [[nodiscard]] std::unique_ptr<Fold> take_over(std::uint64_t id) const;
  [[nodiscard]] fs::path spare_file(std::uint64_t id) const;

  const ShmFolder& shm_;
  NodeFolder node_;
  PacketStore& store_;
  ClockKind clock_;
  std::map<std::uint64_t, Process> processes_;
};

}  // namespace hpctrace::summary
