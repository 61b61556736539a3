#include "collector/relay/relay.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ranges>
#include <thread>

#include "core/support/text.hpp"

namespace hpctrace::relay {
namespace {

using namespace std::chrono_literals;

// For a node that starts late, and for the collector that replaces a dead one.
constexpr auto missing_ranks_timeout = 10s;
constexpr auto request_interval = 100ms;

in_addr find_host(const std::string& name) {
  const auto host = resolve(name);
  const char* advice = "Give a name or address under which the nodes reach this host.";
  if (!host) throw Error(fmt::format("the relay cannot listen on {}: no such host is known. {}", name, advice));
  if (host->s_addr == INADDR_ANY)
    throw Error(fmt::format("the relay listens on one address, and {} is all. {}", name, advice));
  // Debian gives a host's own name such an address.
  if (ntohl(host->s_addr) >> 24 == IN_LOOPBACKNET && name != "localhost" && name != in_digits(*host)) {
    say(fmt::format("{} is {} here, which no other host can reach. {}", name, in_digits(*host), advice));
  }
  return *host;
}

std::string read_secret() {
  constexpr std::size_t longest = 1024;
  std::string secret = relay_secret(Environment::current());
  if (secret.size() > longest)
    throw Error(fmt::format("{} is too long. Give it {} bytes at most.", relay_secret_variable, longest));
  return secret;
}

Descriptor listen_for_collectors(const RelayAddress& address, in_addr host) {
  Descriptor listener = take_port(address, host, address.receipt_port());
  if (listen(listener.get(), SOMAXCONN) != 0) fail_on("listen on", address.text());
  fcntl(listener.get(), F_SETFL, O_NONBLOCK);
  return listener;
}

}  // namespace

Relay::Relay(const RelayAddress& address, TraceFolder folder, std::optional<std::string> run_id)
    : folder_(std::move(folder)),
      wanted_{std::move(run_id), read_secret()},
      host_(find_host(address.host)),
      port_(address.port),
      listener_(listen_for_collectors(address, host_)),
      daemon_(address, host_, folder_.raw()) {
  write_file(folder_.relay_mark(), "");
  if (wanted_.run_id || !wanted_.secret.empty()) return;
  say(
      fmt::format("this relay takes the first job that comes, whoever started it. To keep others out, export the same "
                  "{} here and for the job.",
                  relay_secret_variable));
}

Relay::~Relay() { unlink(folder_.relay_mark().c_str()); }

void Relay::serve() {
  poll_sockets();
  while (Descriptor socket{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    nodes_.emplace_back(std::move(socket), folder_, wanted_);
    // Each node takes two descriptors. Raised only now, so that the user's command does not inherit the limit.
    allow_all_descriptors();
  }
  if (Clock::now() >= next_look_for_request_) {
    next_look_for_request_ = Clock::now() + request_interval;
    request_ = read_file(folder_.checkpoint_request()).value_or("");
  }
  const bool is_daemon_running = daemon_.is_running();
  for (auto node = nodes_.begin(); node != nodes_.end();) {
    node->serve(request_, is_daemon_running);
    if (!node->is_over()) {
      ++node;
      continue;
    }
    note_disconnect(*node);
    node = nodes_.erase(node);
  }
}

void Relay::poll_sockets() const {
  std::vector<pollfd> watched{{listener_.get(), POLLIN, 0}};
  for (const RemoteNode& node : nodes_) {
    const Connection& connection = node.connection();
    watched.push_back(
        {connection.descriptor(), static_cast<short>(POLLIN | (connection.has_unsent() ? POLLOUT : 0)), 0});
  }
  // Nothing tells us when lttng-relayd has written.
  poll(watched.data(), watched.size(), std::ranges::any_of(nodes_, &RemoteNode::awaits_packets) ? 1 : 20);
}

void Relay::note_disconnect(const RemoteNode& node) {
  if (!node.identity()) return;
  nodes_seen_[node.identity()->host] = *node.identity();
  last_disconnect_ = Clock::now();
  if (!node.ranks()) return;
  ranks_done_ += node.ranks()->on_node;
  ranks_in_job_ = node.ranks()->in_job;
}

void Relay::serve_during(const std::function<void()>& work) {
  sigset_t all{};
  sigset_t original{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &original);
  const std::jthread server([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) serve();
  });
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
  work();
}

void Relay::serve_connected_nodes() {
  // After a kill or an abort, the launcher does not wait for the collectors.
  auto time_to_speak = Clock::now() + 10s;
  do {
    serve();
    if (Clock::now() < time_to_speak) continue;
    say("waiting for nodes that outlive the command. After Ctrl-C they keep the rest of their data.");
    time_to_speak = Clock::time_point::max();
  } while (has_connected_nodes());
}

bool Relay::has_connected_nodes() const {
  return std::ranges::any_of(nodes_, [](const RemoteNode& node) { return node.identity().has_value(); });
}

bool Relay::is_job_over() const {
  if (!last_disconnect_ || has_connected_nodes()) return false;
  return (ranks_in_job_ && ranks_done_ >= *ranks_in_job_) || Clock::now() - *last_disconnect_ > missing_ranks_timeout;
}

void Relay::name_unsealed_nodes() const {
  std::map<std::string, Hello> unsealed = nodes_seen_;
  for (const RemoteNode& node : nodes_) {
    if (node.identity()) unsealed[node.identity()->host] = *node.identity();
  }
  std::erase_if(unsealed, [this](const auto& entry) { return folder_.node(entry.first).is_sealed(); });
  if (unsealed.empty()) return;
  const Hello& first = unsealed.begin()->second;
  say(fmt::format("the relay lacks data from {}. Fetch it from each, as in: {}",
                  fmt::join(std::views::keys(unsealed), ", "), first.command_to_fetch(folder_.path())));
}

}  // namespace hpctrace::relay
