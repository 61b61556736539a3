#include "core/collector/lttng_channel.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "core/format/record.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto start_deadline = 10s;
constexpr auto store_deadline = 4s;

// LTTng makes buffers for every possible CPU, and records nothing, silently, if they do not fit.
BufferPlan plan_buffers(const fs::path& home) {
  const auto cpus = static_cast<std::size_t>(get_nprocs_conf());
  const std::size_t room = free_bytes(home);
  BufferPlan plan{.size = std::size_t{512} << 10, .count = 8};
  const auto total = [&] { return (plan.count + 1) * plan.size * cpus; };
  const auto too_large = [&] { return total() > std::min(room / 8, std::size_t{64} << 20); };
  if (too_large()) plan.count = 4;
  if (too_large()) plan.size /= 2;
  if (total() > room / 2) {
    throw Error(fmt::format("its buffers for {} CPUs need {} of shared memory, and {} is free", cpus,
                            format_bytes(total()), format_bytes(room)));
  }
  return plan;
}

}  // namespace

LttngChannel::LttngChannel(const Installation& installation, const fs::path& home, const fs::path& output)
    : provider_(installation.part("libhpctrace-packet-provider.so")),
      output_(output),
      buffers_(plan_buffers(home.parent_path())),
      // One buffer may still be with the consumer when its content is seen on disk; each may end in a gap.
      window_((buffers_.count - 2) * (buffers_.size - max_packet_size)),
      daemon_(installation, home, output, buffers_) {}

bool LttngChannel::try_connect() {
  if (!daemon_.is_ready()) {
    if (steady_clock::now() - last_progress_ > start_deadline) throw Error("lttng-sessiond did not start in 10 s");
    return false;
  }
  // Only now: loaded before the session exists, lttng-ust would attach seconds late.
  alarm(30);  // A collector that hangs here would hang mpiexec. One that dies is replaced.
  void* library = dlopen(provider_.c_str(), RTLD_NOW);
  alarm(0);
  if (library == nullptr) throw Error(fmt::format("lttng-ust cannot be loaded: {}", dlerror()));
  tracepoint_ = static_cast<const PacketTracepoint*>(dlsym(library, "hpctrace_packet_tracepoint"));
  if (tracepoint_ == nullptr || !tracepoint_->prepare()) throw Error("lttng-ust did not join the private session");
  return true;
}

void LttngChannel::send(std::string_view packet) {
  if (unconfirmed_.empty()) last_progress_ = steady_clock::now();
  const StreamId stream = load<PacketHeader>(packet.data()).stream;
  tracepoint_->fire(stream.rank, stream.thread, packet);
  unconfirmed_.push_back(packet);
  bytes_in_flight_ += packet.size() + 64;
}

std::size_t LttngChannel::confirm_stored() {
  if (unconfirmed_.empty()) return 0;
  if (!stream_file_) stream_file_ = try_open(find_output(stream_file_name).value_or(""), O_RDONLY);
  const std::size_t file_size = size_of(stream_file_);
  std::size_t confirmed = 0;
  for (; !unconfirmed_.empty() && is_stored(unconfirmed_.front(), file_size); unconfirmed_.pop_front()) {
    bytes_in_flight_ -= unconfirmed_.front().size() + 64;
    ++confirmed;
  }
  if (confirmed > 0) {
    last_progress_ = steady_clock::now();
  } else if (!daemon_.is_running()) {
    throw Error("lttng-sessiond has died");
  } else if (steady_clock::now() - last_progress_ > store_deadline) {
    throw Error("LTTng has stored nothing for 4 s");
  } else if (steady_clock::now() - last_progress_ > 200ms && free_bytes(output_) < buffers_.size) {
    throw Error("the disk is full");
  }
  return confirmed;
}

bool LttngChannel::is_stored(std::string_view packet, std::size_t file_size) {
  if (file_size < confirmed_up_to_ + packet.size()) return false;
  // It follows the last one closely, or after the padding that ends one of LTTng's buffers.
  std::string window;
  for (const std::size_t reach : {std::size_t{512}, 4 * static_cast<std::size_t>(getpagesize())}) {
    window.resize(std::min(reach, file_size - confirmed_up_to_));
    if (pread(stream_file_.get(), window.data(), window.size(), static_cast<off_t>(confirmed_up_to_)) < 0) return false;
    const std::size_t found = window.find(packet.substr(0, sizeof(PacketHeader)));
    if (found == std::string::npos) continue;
    if (confirmed_up_to_ + found + packet.size() > file_size) return false;
    confirmed_up_to_ += found + packet.size();
    return true;
  }
  return false;
}

bool LttngChannel::awaits_metadata() const {
  if (!stream_file_ || steady_clock::now() - last_progress_ > 300ms) return false;
  return read_file(find_output("metadata").value_or("")).value_or("").find("hpctrace:packet") == std::string::npos;
}

std::optional<fs::path> LttngChannel::find_output(std::string_view file_name) const {
  std::error_code ignored;
  for (const auto& entry : fs::recursive_directory_iterator(output_, ignored)) {
    if (entry.path().filename() == file_name) return entry.path();
  }
  return std::nullopt;
}

}  // namespace hpctrace
