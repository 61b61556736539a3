// Hands packets to the tracepoint hpctrace:packet, and learns when LTTng has stored each.
//
// LTTng's own counters cannot be trusted for that: they read 0 on a full disk. So a packet counts as stored once it
// is seen in the stream file, and no more is sent than LTTng's buffers hold. A relay looks for it on our behalf.
#pragma once

#include <deque>

#include "collector/lttng/common/stream_file.hpp"
#include "collector/lttng/daemon.hpp"
#include "collector/lttng/provider/packet_tracepoint.hpp"
#include "collector/relay/link.hpp"
#include "collector/sinks/sink.hpp"

namespace hpctrace {

class LttngSink final : public Sink {
 public:
  LttngSink(Installation installation, fs::path home, fs::path output, RelayLink* relay = nullptr);

  bool try_start() override;
  [[nodiscard]] double fullness() const override;
  void send(std::string_view packet) override;
  std::size_t confirm_stored() override;
  [[nodiscard]] bool is_busy() const override;

 private:
  [[nodiscard]] std::size_t flushed_space() const;
  std::size_t count_stored();

  Installation installation_;
  fs::path home_;
  fs::path output_;
  RelayLink* relay_;
  BufferPlan buffers_;
  std::size_t window_;
  std::optional<LttngDaemon> daemon_;
  const PacketTracepoint* tracepoint_ = nullptr;

  std::deque<std::string_view> unconfirmed_;
  // How much of LTTng's buffers each of those takes up, and all together.
  std::deque<std::size_t> spaces_;
  std::size_t bytes_in_flight_ = 0;
  StreamFile stream_file_;
  std::chrono::steady_clock::time_point last_sent_;
  std::chrono::steady_clock::time_point last_progress_ = std::chrono::steady_clock::now();
};

}  // namespace hpctrace
