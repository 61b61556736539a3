// A private lttng-relayd. It shares nothing with the user's own LTTng, and does not outlive us.
#pragma once

#include "core/collector/relay_protocol.hpp"
#include "core/job/settings.hpp"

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
  // For the daemon's health socket, which a shared file system may not take.
  class Home {
   public:
    Home();
    Home(const Home&) = delete;
    Home& operator=(const Home&) = delete;
    ~Home();

    [[nodiscard]] const fs::path& path() const { return path_; }

   private:
    fs::path path_;
  };

  void wait_until_it_listens(in_addr host, int port);

  Home home_;
  Descriptor log_;
  std::optional<Child> daemon_;
};

}  // namespace hpctrace::relay
