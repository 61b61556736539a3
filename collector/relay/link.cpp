#include "collector/relay/link.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/job/checkpoint.hpp"
#include "core/job/collector_start.hpp"
#include "core/job/launcher.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

using namespace std::chrono_literals;

constexpr auto accept_deadline = 5s;
constexpr auto done_deadline = 4s;
constexpr auto mirroring_interval = 100ms;
constexpr int unknown_host = 255;

// Returns 0, an errno or `unknown_host`.
int reach(const Descriptor& socket, const RelayAddress& address) {
  close(collector_lock_descriptor);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const auto host = resolve(address.host);
  if (!host) return unknown_host;
  // A relay that was started along with the job may need a moment.
  for (int attempt = 0; !connect_to(socket, *host, address.receipt_port()); ++attempt) {
    if (errno != ECONNREFUSED || attempt == 10) return errno;
    usleep(100'000);
  }
  return 0;
}

in_addr peer_of(int socket) {
  sockaddr_in peer{};
  socklen_t size = sizeof peer;
  getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &size);
  return peer.sin_addr;
}

}  // namespace

RelayLink::RelayLink(RelayAddress address, NodeFolder node, const Environment& environment)
    : address_(std::move(address)),
      node_(std::move(node)),
      hello_{.run_id = environment.get(run_id_variable).value_or(""),
             .job = node_.trace().job(),
             .host = host_name(),
             .session = std::string(NodeFolder::lttng_prefix) + std::to_string(getpid()),
             .raw = node_.trace().raw(),
             .secret = relay_secret(environment)},
      ranks_in_job_(launched_ranks(environment)) {
  try {
    socket_ = tcp_socket();
    connecting_.emplace([this] { return reach(socket_, address_); });
  } catch (const Error& error) {
    fail(fmt::format("cannot be reached ({})", error.what()));
  }
}

void RelayLink::exchange() {
  if (connecting_) finish_connecting();
  if (connection_) {
    if (session_url_ && Clock::now() >= next_mirroring_) mirror_files();
    connection_->flush();
    while (const auto message = connection_->receive()) handle(*message);
    if (!connection_->is_open()) fail("has gone away");
  }
  if (!session_url_ && Clock::now() - started_ > accept_deadline) {
    fail("did not answer in 5 s");
    connecting_.reset();
  }
}

void RelayLink::finish_connecting() {
  const auto outcome = connecting_->poll();
  if (!outcome) return;
  connecting_.reset();
  if (*outcome != 0) {
    return fail(
        fmt::format("cannot be reached ({})", *outcome == unknown_host ? "no such host" : describe_errno(*outcome)));
  }
  connection_.emplace(std::move(socket_)).send(MessageType::hello, hello_.text());
}

void RelayLink::handle(const Message& message) {
  switch (message.type) {
    case MessageType::accepted:
      session_url_ = fmt::format("net://{}:{}:{}/{}", in_digits(peer_of(connection_->descriptor())),
                                 address_.control_port(), address_.data_port(), hello_.session);
      break;
    case MessageType::refused: fail(printable(message.body)); break;
    case MessageType::ack: acks_ += parse_number<std::size_t>(message.body).value_or(0); break;
    case MessageType::checkpoint_request: replace_file(node_.trace().checkpoint_request(), message.body); break;
    case MessageType::done_ack: is_done_ = true; break;
    default: fail("is not one of this hpctrace");
  }
}

void RelayLink::mirror_files() {
  next_mirroring_ = Clock::now() + mirroring_interval;
  for (const fs::path& file : mirrored_files(node_)) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) continue;
    const std::array<std::int64_t, 3> version{static_cast<std::int64_t>(status.st_ino), status.st_size,
                                              status.st_mtim.tv_nsec};
    if (std::exchange(mirrored_[file], version) == version) continue;
    const std::string body = file.filename().string() + "\n" + read_file(file).value_or("");
    if (body.size() <= Connection::largest_body) connection_->send(MessageType::file, body);
  }
}

void RelayLink::fail(std::string_view reason) {
  if (!failure_) failure_ = fmt::format("the relay at {} {}", address_.text(), reason);
}

void RelayLink::check() const {
  if (failure_) throw Error(*failure_);
}

void RelayLink::announce(std::string_view packet) {
  connection_->send(MessageType::packet, packet.substr(0, sizeof(PacketHeader)));
}

void RelayLink::hand_over(std::size_t ranks_on_node) {
  const auto seal = holds_packets() ? std::nullopt : read_file(node_.seal());
  if (session_url_) {
    mirror_files();
    if (seal) connection_->send(MessageType::seal, *seal);
    connection_->send(MessageType::done, fmt::format("{} {}", ranks_on_node, ranks_in_job_));
    // Without a seal to confirm, only the notes are at stake.
    const auto deadline = Clock::now() + (seal ? done_deadline : 1s);
    for (; !is_done_ && connection_->is_open() && Clock::now() < deadline; usleep(1000)) exchange();
  }
  if (seal && is_done_) return remove_folder();
  say(fmt::format("node {} keeps what the relay did not take. On the relay's host, with DIR for the trace, run: {}",
                  hello_.host, hello_.command_to_fetch("DIR")));
}

// Also those of a collector that died.
bool RelayLink::holds_packets() const {
  std::error_code error;
  const bool found = std::ranges::any_of(fs::directory_iterator(node_.path(), error), [](const auto& entry) {
    const std::string name = entry.path().filename();
    std::error_code ignored;
    return (name.starts_with(NodeFolder::fallback_prefix) || name.starts_with(NodeFolder::backlog_prefix)) &&
           entry.file_size(ignored) != 0;
  });
  return found || error;
}

void RelayLink::remove_folder() const {
  const TraceFolder folder = node_.trace();
  std::error_code ignored;
  fs::remove_all(node_.path(), ignored);
  // Nodes may share it with each other.
  if (!folder.nodes().empty()) return;
  fs::remove_all(folder.raw(), ignored);
  fs::remove(folder.path(), ignored);
}

}  // namespace hpctrace
