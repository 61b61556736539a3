// Puts packets on disk: through LTTng, and into a plain file where LTTng cannot run or stops working.
// With a relay, LTTng writes to the relay's disk, and the plain file stays on this node.
// A packet is released from its ring only once it is stored.
#pragma once

#include <memory>

#include "collector/sinks/lttng_channel.hpp"
#include "core/job/settings.hpp"
#include "core/job/shm_folder.hpp"
#include "core/job/trace_folder.hpp"
#include "core/ring/ring_reader.hpp"

namespace hpctrace {

class PacketStore {
 public:
  PacketStore(const ShmFolder& shm, NodeFolder node, const Settings& settings, const Installation& installation,
              RelayLink* relay);

  [[nodiscard]] bool accepts(const RingReader& ring) const;
  void put(std::string_view packet, RingReader& ring);
  // For a packet that lies in no ring.
  void put_aside(std::string_view packet);

  // Releases what LTTng has stored since, and notices if it has failed. True if anything moved.
  bool settle(bool has_writers);
  [[nodiscard]] bool is_starting() const { return lttng_ && !lttng_is_ready_; }
  [[nodiscard]] bool is_handing_over() const;
  [[nodiscard]] bool is_busy() const;
  void seal();

 private:
  [[nodiscard]] fs::path file(std::string_view prefix) const { return node_.path() / (std::string(prefix) + suffix_); }
  bool forward();
  bool hand_over_backlog();
  void give_up_on_lttng(const std::string& reason);
  void write_to_file(std::string_view packet);

  NodeFolder node_;
  std::string suffix_;
  bool verbose_;
  RelayLink* relay_;
  std::unique_ptr<LttngChannel> lttng_;
  bool lttng_is_ready_ = false;
  // For each packet that LTTng holds: its ring, or null for one from the backlog.
  std::deque<RingReader*> in_flight_;

  // What could not wait in a ring while LTTng was starting.
  Descriptor backlog_file_;
  Mapping backlog_;
  std::string_view backlog_left_;
  std::chrono::steady_clock::time_point backlog_waits_until_;

  Descriptor fallback_;
  bool said_full_ = false;
  // Disk space set aside, so that a full disk still takes definitions and the count of what is missing.
  Descriptor reserve_;
};

}  // namespace hpctrace
