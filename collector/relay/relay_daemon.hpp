// A private lttng-relayd. It shares nothing with the user's own LTTng, and does not outlive us.
#pragma once

#include "collector/relay/protocol.hpp"
#include "core/job/settings.hpp"
#include "core/support/child.hpp"

namespace hpctrace::relay {

// Raises the limit on open descriptors as far as it goes.
void allow_all_descriptors();

// A socket that is bound to `port` of the relay's `host`. Throws Error.
Descriptor take_port(const RelayAddress& address, in_addr host, int port);

class RelayDaemon {
 public:
  // Returns once it listens. It stores each node's session in `output`/NODE/SESSION. Throws Error.
  RelayDaemon(const RelayAddress& address, in_addr host, const fs::path& output);
  RelayDaemon(const RelayDaemon&) = delete;
  RelayDaemon& operator=(const RelayDaemon&) = delete;

  bool is_running() { return !daemon_->poll(); }

 private:
  void wait_until(const std::function<bool()>& is_started);

  Descriptor log_;
  std::optional<Child> daemon_;
};

}  // namespace hpctrace::relay
