#include "collector/relay/protocol.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <memory>

#include "core/format/record.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

constexpr std::string_view protocol_version = "hpctrace relay 1";
// The type, then the size of the body.
constexpr std::size_t prefix_size = 1 + sizeof(std::uint32_t);

bool is_plain_name(std::string_view name) {
  return !name.starts_with('.') && name.find('/') == std::string_view::npos && printable(name) == name;
}

void set_option(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof value);
}

sockaddr_in endpoint(in_addr host, int port) {
  return {.sin_family = AF_INET, .sin_port = htons(static_cast<std::uint16_t>(port)), .sin_addr = host, .sin_zero{}};
}

}  // namespace

std::string relay_secret(const Environment& environment) {
  return printable(trim(environment.get(relay_secret_variable).value_or("")));
}

std::string Hello::text() const {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", protocol_version, run_id.empty() ? "none" : run_id, job, host,
                     session, printable(raw.native()), secret);
}

std::string Hello::command_to_fetch(const fs::path& folder) const {
  return fmt::format("rsync -a {0}:{1} {2}/ && hpctrace finish {2}", shell_word(host), shell_word(raw.native()),
                     shell_word(folder.native()));
}

std::optional<Hello> Hello::parse(std::string_view text) {
  const auto views = split(text, "\n");
  std::vector<std::string> lines(views.begin(), views.end());
  if (lines.size() == 6) lines.emplace_back();
  if (lines.size() != 7 || lines[0] != protocol_version || !is_plain_name(lines[3]) || !is_plain_name(lines[4]))
    return {};
  return Hello{.run_id = lines[1],
               .job = lines[2],
               .host = lines[3],
               .session = lines[4],
               .raw = printable(lines[5]),
               .secret = lines[6]};
}

Connection::Connection(Descriptor socket) : socket_(std::move(socket)) {
  set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
  // The kernel answers these probes, so a job that is only suspended keeps its relay.
  set_option(socket_, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket_, IPPROTO_TCP, TCP_KEEPIDLE, 2);
  set_option(socket_, IPPROTO_TCP, TCP_KEEPINTVL, 1);
  set_option(socket_, IPPROTO_TCP, TCP_USER_TIMEOUT, 8000);
}

void Connection::send(MessageType type, std::string_view body) {
  if (!is_open_) return;
  std::array<char, prefix_size> prefix{static_cast<char>(type)};
  store(prefix.data() + 1, static_cast<std::uint32_t>(body.size()));
  outgoing_.append(prefix.data(), prefix.size()).append(body);
}

void Connection::flush() {
  while (sent_ < outgoing_.size()) {
    const ssize_t count =
        ::send(socket_.get(), outgoing_.data() + sent_, outgoing_.size() - sent_, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count < 0) break;  // `receive` finds that it is closed, after the other end's last words.
    sent_ += static_cast<std::size_t>(count);
  }
  outgoing_.clear();
  sent_ = 0;
}

std::optional<Message> Connection::receive(std::size_t largest) {
  while (is_open_) {
    if (auto message = take_message(largest)) return message;
    incoming_.erase(0, std::exchange(taken_, 0));
    std::array<char, 16384> block;
    const ssize_t count = recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) break;
    if (count <= 0) is_open_ = false;
    if (count > 0) incoming_.append(block.data(), static_cast<std::size_t>(count));
  }
  return std::nullopt;
}

std::optional<Message> Connection::take_message(std::size_t largest) {
  const std::string_view rest = std::string_view(incoming_).substr(taken_);
  if (rest.size() < prefix_size) return std::nullopt;
  const auto type = static_cast<MessageType>(rest.front());
  const std::size_t size = load<std::uint32_t>(rest.data() + 1);
  if (type < MessageType::hello || type > MessageType::done_ack || size > largest) is_open_ = false;
  if (!is_open_ || rest.size() < prefix_size + size) return std::nullopt;
  taken_ += prefix_size + size;
  return Message{type, std::string(rest.substr(prefix_size, size))};
}

Descriptor tcp_socket() {
  Descriptor made(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!made) fail_on("create", "a socket");
  return made;
}

std::optional<in_addr> resolve(const std::string& host) {
  addrinfo wanted{};
  wanted.ai_family = AF_INET;
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &wanted, &found) != 0) return std::nullopt;
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  return reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_addr;
}

std::string in_digits(in_addr host) {
  std::array<char, INET_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET, &host, text.data(), text.size());
}

bool connect_to(const Descriptor& socket, in_addr host, int port) {
  const sockaddr_in address = endpoint(host, port);
  return connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

bool bind_to(const Descriptor& socket, in_addr host, int port) {
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);  // The last job's connections linger for a minute.
  const sockaddr_in address = endpoint(host, port);
  return bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace hpctrace
