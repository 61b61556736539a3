#include "collector/relay/relay_daemon.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "collector/lttng/common/user.hpp"
#include "core/support/process.hpp"

namespace hpctrace::relay {
namespace {

using namespace std::chrono_literals;

constexpr auto start_deadline = 10s;

in_addr loopback() { return {htonl(INADDR_LOOPBACK)}; }

// lttng-relayd cannot do without a port for live viewers.
int free_loopback_port() {
  const Descriptor probe = tcp_socket();
  sockaddr_in bound{};
  socklen_t size = sizeof bound;
  if (!bind_to(probe, loopback(), 0) || getsockname(probe.get(), reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    throw Error("lttng-relayd needs a port on 127.0.0.1: " + describe_errno(errno) + ". Bring the interface lo up.");
  }
  return ntohs(bound.sin_port);
}

// The daemon starts only if it can make a health socket, which a shared file system may not take. Nobody uses that
// socket, so the folder goes once it is there, and not even a kill leaves it behind.
class TemporaryHome {
 public:
  TemporaryHome() {
    std::string name = fs::path(Environment::current().get("TMPDIR").value_or("/tmp")) / "hpctrace-relay-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw Error(fmt::format("cannot create {}: {}. Set TMPDIR to a local folder.", name, describe_errno(errno)));
    }
    path_ = name;
    create_lttng_folder(path_);
  }
  TemporaryHome(const TemporaryHome&) = delete;
  TemporaryHome& operator=(const TemporaryHome&) = delete;
  ~TemporaryHome() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// For a daemon whose working folder is its home.
Environment private_environment() {
  const Environment inherited = Environment::current();
  Environment environment = inherited;
  for (const std::string& entry : inherited.entries()) {
    if (entry.starts_with("LTTNG_")) environment.unset(entry.substr(0, entry.find('=')));
  }
  environment.unset("LD_PRELOAD");
  environment.set("LTTNG_HOME", "/proc/self/cwd");
  environment.set("LTTNG_RELAYD_HEALTH", "/proc/self/cwd/health");
  return environment;
}

std::string port_option(std::string_view name, in_addr host, int port) {
  return fmt::format("--{}-port=tcp://{}:{}", name, in_digits(host), port);
}

}  // namespace

void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

Descriptor take_port(const RelayAddress& address, in_addr host, int port) {
  Descriptor socket = tcp_socket();
  if (bind_to(socket, host, port)) return socket;
  const int reason = errno;
  if (reason == EADDRNOTAVAIL) {
    throw Error(
        fmt::format("the relay cannot listen on {}, which is not an address of this host ({}). Give a name or "
                    "address under which the nodes reach this host.",
                    address.host, host_name()));
  }
  throw Error(
      fmt::format("the relay cannot listen on port {} of {}: {}. It needs three free ports in a row; give the "
                  "first, as in {}:{}.",
                  port, address.host, describe_errno(reason), address.host,
                  address.port >= 1024 && address.port < 65000 ? address.port + 10 : RelayAddress().port));
}

RelayDaemon::RelayDaemon(const RelayAddress& address, in_addr host, const fs::path& output)
    : log_(memfd_create("lttng-log", MFD_CLOEXEC)) {
  const auto program = find_program("lttng-relayd");
  if (!program) throw Error("the relay needs lttng-relayd, which is not in PATH. Install lttng-tools.");
  // Tried first, because the daemon's own complaint names no port.
  for (const int port : {address.control_port(), address.data_port()}) take_port(address, host, port);
  const std::vector<std::string> command{fs::absolute(*program),
                                         port_option("control", host, address.control_port()),
                                         port_option("data", host, address.data_port()),
                                         port_option("live", loopback(), free_loopback_port()),
                                         "--output=" + output.string(),
                                         "--group-output-by-host",
                                         "--disallow-clear"};
  const TemporaryHome home;
  daemon_.emplace([&] {
    setsid();  // Ctrl-C ends the job, whose last packets are then still to come.
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(log_.get(), stream);
    fs::current_path(home.path());
    const Environment environment = private_environment();
    allow_all_descriptors();
    become_lttng_user();
    return execve(command.front().c_str(), exec_array(command).data(), exec_array(environment.entries()).data());
  });
  wait_until([&] { return fs::exists(home.path() / "health"); });
  wait_until([&] { return connect_to(tcp_socket(), host, address.control_port()); });
  wait_until([&] { return connect_to(tcp_socket(), host, address.data_port()); });
}

void RelayDaemon::wait_until(const std::function<bool()>& is_started) {
  const auto deadline = std::chrono::steady_clock::now() + start_deadline;
  for (; !is_started(); usleep(2000)) {
    if (!is_running() || std::chrono::steady_clock::now() > deadline) {
      throw Error("lttng-relayd could not start" + last_words(log_) + ". Check that it runs by itself on this host.");
    }
  }
}

}  // namespace hpctrace::relay
