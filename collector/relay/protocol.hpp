// The connection between a collector and the hpctrace that runs the relay. It carries what lttng-relayd cannot.
//
//   collector ── packets ──► lttng-sessiond ──► lttng-relayd ──► raw/NODE/lttng-N/
//       │ ▲                                                            │ looked for
//       │ └──────── acks, checkpoint requests ───── hpctrace ◄─────────┘
//       └──── packet headers, notes, the seal ────────►
//
// LTTng tells a sender neither what arrived nor what it dropped, so we acknowledge what is seen in the file.
#pragma once

#include <netinet/in.h>

#include <array>

#include "core/job/trace_folder.hpp"
#include "core/support/environment.hpp"

namespace hpctrace {

enum class MessageType : std::uint8_t {
  // From the collector.
  hello = 1,  // A Hello.
  packet,     // The header of a packet that was handed to LTTng.
  file,       // One of `mirrored_files`: its name, a newline, its content.
  seal,       // The content of the node's seal. Sent only if the relay has every packet.
  done,       // How many ranks ran on the node, a space, and how many the job has.
  // From the relay.
  accepted,
  refused,             // Why it takes no more packets, in words that read on after "the relay at ADDRESS".
  ack,                 // How many more packets are stored.
  checkpoint_request,  // The new content of raw/call.
  done_ack             // All that came before `done` is stored.
};

struct Message {
  MessageType type;
  std::string body;
};

// A relay takes only the job that has the same. It is no option, because ps shows those to everyone.
inline constexpr std::string_view relay_secret_variable = "HPCTRACE_RELAY_SECRET";
// Empty if there is none.
std::string relay_secret(const Environment& environment);

struct Hello {
  static constexpr std::size_t largest = std::size_t{16} << 10;

  std::string run_id;  // Of the `hpctrace run` around the launcher, if there is one.
  std::string job;
  std::string host;
  std::string session;  // The folder in raw/HOST to which lttng-relayd is to write.
  fs::path raw;         // The node's own raw/.
  std::string secret;

  [[nodiscard]] std::string text() const;
  // What brings the data that the node keeps into the trace in `folder`.
  [[nodiscard]] std::string command_to_fetch(const fs::path& folder) const;
  // Empty if it is from another version, or no Hello.
  static std::optional<Hello> parse(std::string_view text);
};

// A node's files of which the relay keeps a copy. An answer must not arrive before its checkpoint.
inline std::array<fs::path, 5> mirrored_files(const NodeFolder& node) {
  return {node.packed_mark(), node.summary_mark(), node.notes(), node.checkpoint(), node.checkpoint_reply()};
}

// Whole messages over a connected socket. Nothing here blocks.
class Connection {
 public:
  static constexpr std::size_t largest_body = std::size_t{256} << 20;

  explicit Connection(Descriptor socket);

  // Only queues it.
  void send(MessageType type, std::string_view body = {});
  void flush();
  // A larger body closes the connection before it is read.
  std::optional<Message> receive(std::size_t largest = largest_body);

  [[nodiscard]] int descriptor() const { return socket_.get(); }
  [[nodiscard]] bool has_unsent() const { return !outgoing_.empty(); }
  // False once the other end has closed, has been unreachable for 8 s, or has sent what is no message.
  [[nodiscard]] bool is_open() const { return is_open_; }

 private:
  std::optional<Message> take_message(std::size_t largest);

  Descriptor socket_;
  bool is_open_ = true;
  std::string outgoing_;
  std::size_t sent_ = 0;
  std::string incoming_;
  std::size_t taken_ = 0;
};

Descriptor tcp_socket();
// It may wait for a name server.
std::optional<in_addr> resolve(const std::string& host);
std::string in_digits(in_addr host);
// Both leave the reason for a failure in errno.
bool connect_to(const Descriptor& socket, in_addr host, int port);
bool bind_to(const Descriptor& socket, in_addr host, int port);

}  // namespace hpctrace
