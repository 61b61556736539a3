// Moves packets from rings into a sink, and into a plain file where that cannot start or stops working.
// A packet is released from its ring only once it is stored.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "collector/packing/compressed_packet.hpp"
#include "collector/relay/link.hpp"
#include "collector/sinks/file_sink.hpp"
#include "collector/sinks/overflow_file.hpp"
#include "core/ring/ring_reader.hpp"
#include "core/support/installation.hpp"

namespace hpctrace {

class PacketStore {
 public:
  // With a `relay`, the sink writes to the relay's disk, and the plain file stays on this node.
  PacketStore(const ShmFolder& shm, const NodeFolder& node, const Settings& settings, const Installation& installation,
              RelayLink* relay);
  PacketStore(NodeFolder node, const std::function<std::unique_ptr<Sink>()>& open_sink, RelayLink* relay = nullptr);

  // From now on, compresses each packet. It marks the node, so that its trace is finished as a packed one.
  void start_packing();

  [[nodiscard]] bool accepts(const RingReader& ring) const;
  void put(std::string_view packet, RingReader& ring);
  // For a packet that lies in no ring.
  void put_aside(std::string_view packet) { file_.put_aside(packet); }

  // Releases what the sink has stored since, and notices if it has failed. True if anything moved.
  bool settle(bool has_writers);
  [[nodiscard]] bool is_starting() const { return sink_ == nullptr; }
  [[nodiscard]] bool is_handing_over() const;
  [[nodiscard]] bool is_busy() const { return is_starting() || !in_flight_.empty() || backlog_ || sink_->is_busy(); }
  void seal();

 private:
  struct InFlight {
    std::string_view packet;
    RingReader* ring;                           // Null for a packet from the backlog, or in an overflow file.
    std::unique_ptr<const std::string> copy{};  // What `packet` points to, when packing.
    std::shared_ptr<OverflowFile> overflow{};
  };

  bool try_start();
  void send(Sink& sink, InFlight sent);
  bool release_stored(Sink& sink);
  bool relieve_rings();
  bool hand_over_backlog();
  void fall_back(const std::string& reason);

  NodeFolder node_;
  RelayLink* relay_;
  bool verbose_ = false;
  FileSink file_;
  std::unique_ptr<Sink> preferred_;
  Sink* sink_ = nullptr;  // One of those two, once it has started.
  std::deque<InFlight> in_flight_;
  std::optional<PacketCompressor> compressor_;
  std::weak_ptr<OverflowFile> overflow_;  // The newest.
  std::size_t overflow_files_ = 0;

  // What could not wait in a ring while the sink was starting.
  Descriptor backlog_file_;
  Mapping backlog_;
  std::string_view backlog_left_;
  std::chrono::steady_clock::time_point backlog_waits_until_;
};

}  // namespace hpctrace
