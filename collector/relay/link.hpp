// A collector's end of the connection to the relay. Only `hand_over` ever waits.
#pragma once

#include <map>

#include "collector/relay/protocol.hpp"
#include "core/job/settings.hpp"
#include "core/support/child.hpp"

namespace hpctrace {

class RelayLink {
 public:
  RelayLink(RelayAddress address, NodeFolder node, const Environment& environment);

  // Sends and receives what is due.
  void exchange();
  // Throws Error once the relay takes no more packets, with a reason that reads on after "because".
  void check() const;

  // Where LTTng is to send. Empty until the relay has accepted this job.
  [[nodiscard]] const std::optional<std::string>& session_url() const { return session_url_; }
  void announce(std::string_view packet);
  // How many more of the announced packets, oldest first, the relay has stored.
  std::size_t take_acks() { return std::exchange(acks_, 0); }

  // For a sealed node. Removes its folder if the relay has everything, and else says how to bring that over.
  void hand_over(std::size_t ranks_on_node);

 private:
  using Clock = std::chrono::steady_clock;

  void finish_connecting();
  void handle(const Message& message);
  void mirror_files();
  void fail(std::string_view reason);
  [[nodiscard]] bool holds_packets() const;
  void remove_folder() const;

  RelayAddress address_;
  NodeFolder node_;
  Hello hello_;
  int ranks_in_job_;
  Clock::time_point started_ = Clock::now();

  Descriptor socket_;
  // Finding a name and connecting can both hang, so a child does them, on our socket.
  std::optional<Child> connecting_;
  std::optional<Connection> connection_;
  std::optional<std::string> session_url_;
  std::optional<std::string> failure_;
  std::size_t acks_ = 0;
  bool is_done_ = false;

  // The inode, size and time of each file when it was last sent.
  std::map<fs::path, std::array<std::int64_t, 3>> mirrored_;
  Clock::time_point next_mirroring_;
};

}  // namespace hpctrace
