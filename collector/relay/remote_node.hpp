// The relay's end of one collector's connection. It makes raw/NODE/ look as if that collector wrote there itself.
#pragma once

#include <chrono>
#include <deque>

#include "collector/lttng/common/stream_file.hpp"
#include "collector/relay/protocol.hpp"

namespace hpctrace::relay {

// What a collector must present to be accepted.
struct Credentials {
  std::optional<std::string> run_id;  // Without one, any will do.
  std::string secret;
};

class RemoteNode {
 public:
  RemoteNode(Descriptor socket, TraceFolder trace, Credentials wanted);
  RemoteNode(const RemoteNode&) = delete;
  RemoteNode& operator=(const RemoteNode&) = delete;
  ~RemoteNode();

  // Takes what has come, and acknowledges packets. `request` is the content of raw/call.
  void serve(const std::string& request, bool is_daemon_running);

  [[nodiscard]] const Connection& connection() const { return connection_; }
  [[nodiscard]] bool is_over() const;
  [[nodiscard]] bool awaits_packets() const { return !announced_.empty(); }
  // Empty until it has been accepted.
  [[nodiscard]] const std::optional<Hello>& identity() const { return identity_; }

  struct Ranks {
    int on_node = 0;
    int in_job = 0;
  };
  // Empty until it is done.
  [[nodiscard]] const std::optional<Ranks>& ranks() const { return ranks_; }

 private:
  using Clock = std::chrono::steady_clock;

  void authorize(const Message& first);
  void handle(const Message& message);
  void store_file(std::string_view name_and_content) const;
  void send_acks();
  void refuse(std::string_view reason);
  [[nodiscard]] NodeFolder folder() const { return trace_.node(identity_->host); }

  Connection connection_;
  TraceFolder trace_;
  Credentials wanted_;
  Clock::time_point connected_ = Clock::now();
  std::optional<Hello> identity_;
  std::optional<Ranks> ranks_;
  bool is_refused_ = false;
  bool is_broken_ = false;
  std::string request_;

  std::optional<StreamFile> stream_file_;
  // The headers of the packets that are on their way.
  std::deque<std::string> announced_;
  std::optional<Clock::time_point> first_announced_;
};

}  // namespace hpctrace::relay
