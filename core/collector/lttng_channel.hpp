// Hands packets to the tracepoint hpctrace:packet, and learns when LTTng has stored each.
//
// LTTng's own counters cannot be trusted for that: they read 0 on a full disk. So a packet counts as stored once it
// is seen in the stream file, and no more is sent than LTTng's buffers hold.
#pragma once

#include <deque>

#include "core/collector/lttng_daemon.hpp"
#include "core/collector/packet_tracepoint.hpp"

namespace hpctrace {

// Its constructor, `try_connect` and `confirm_stored` throw Error, with a reason that reads on after "because".
class LttngChannel {
 public:
  LttngChannel(const Installation& installation, const fs::path& home, const fs::path& output);

  // False while the session is still starting.
  bool try_connect();

  [[nodiscard]] bool has_room() const { return bytes_in_flight_ + max_packet_size <= window_; }
  [[nodiscard]] bool is_under_half_full() const { return bytes_in_flight_ < window_ / 2; }
  // The bytes must stay as they are until the packet is confirmed.
  void send(std::string_view packet);
  // How many more packets, oldest first, are now on disk.
  std::size_t confirm_stored();
  [[nodiscard]] const std::deque<std::string_view>& unconfirmed() const { return unconfirmed_; }

  // We need no metadata, but other readers of the raw trace do.
  [[nodiscard]] bool awaits_metadata() const;

 private:
  [[nodiscard]] std::optional<fs::path> find_output(std::string_view file_name) const;
  bool is_stored(std::string_view packet, std::size_t file_size);

  fs::path provider_;
  fs::path output_;
  BufferPlan buffers_;
  std::size_t window_;
  LttngDaemon daemon_;
  const PacketTracepoint* tracepoint_ = nullptr;

  std::deque<std::string_view> unconfirmed_;
  std::size_t bytes_in_flight_ = 0;
  Descriptor stream_file_;
  std::size_t confirmed_up_to_ = 0;
  std::chrono::steady_clock::time_point last_progress_ = std::chrono::steady_clock::now();
};

}  // namespace hpctrace
