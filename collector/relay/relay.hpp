// Receives one job's raw data from nodes that share no folder with this host. protocol.hpp says how.
#pragma once

#include <list>
#include <map>

#include "collector/relay/relay_daemon.hpp"
#include "collector/relay/remote_node.hpp"

namespace hpctrace::relay {

class Relay {
 public:
  // Returns once it listens. It takes the first job that has our environment's secret, and with a `run_id` only one of
  // that run. Throws Error.
  Relay(const RelayAddress& address, TraceFolder folder, std::optional<std::string> run_id);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  // With the host in digits.
  [[nodiscard]] RelayAddress address() const { return {in_digits(host_), port_}; }

  // Waits a moment at most for something to do, and does it.
  void serve();
  // On a thread of its own, which takes no signals.
  void serve_during(const std::function<void()>& work);
  // For a job that has ended: returns once its last node has left.
  void serve_connected_nodes();

  // All nodes that came have left, and either they had all the job's ranks or no other has come for a while.
  [[nodiscard]] bool is_job_over() const;
  // Says which nodes keep data, and how to fetch it.
  void name_unsealed_nodes() const;

 private:
  using Clock = std::chrono::steady_clock;

  void poll_sockets() const;
  void note_disconnect(const RemoteNode& node);
  [[nodiscard]] bool has_connected_nodes() const;

  TraceFolder folder_;
  Credentials wanted_;
  in_addr host_;
  int port_;
  Descriptor listener_;
  RelayDaemon daemon_;
  std::list<RemoteNode> nodes_;
  std::string request_;
  Clock::time_point next_look_for_request_;

  std::map<std::string, Hello> nodes_seen_;
  int ranks_done_ = 0;
  std::optional<int> ranks_in_job_;
  std::optional<Clock::time_point> last_disconnect_;
};

}  // namespace hpctrace::relay
