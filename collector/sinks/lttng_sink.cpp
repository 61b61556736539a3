#include "collector/sinks/lttng_sink.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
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

LttngSink::LttngSink(Installation installation, fs::path home, fs::path output, RelayLink* relay)
    : installation_(std::move(installation)),
      home_(std::move(home)),
      output_(std::move(output)),
      relay_(relay),
      buffers_(plan_buffers(home_.parent_path())),
      // One buffer may still be with the consumer when its content is seen on disk; each may end in a gap.
      window_((buffers_.count - 2) * (buffers_.size - max_packet_size)),
      stream_file_(output_) {
  if (!is_built_with_lttng()) throw Error("this hpctrace was built without LTTng");
  if (relay_ == nullptr) daemon_.emplace(installation_, home_, output_, buffers_, std::nullopt);
}

bool LttngSink::try_start() {
  if (relay_ != nullptr) relay_->check();
  if (!daemon_) {
    // Not before the relay has accepted this job: lttng-relayd itself would take anyone's packets.
    if (!relay_->session_url()) return false;
    daemon_.emplace(installation_, home_, output_, buffers_, relay_->session_url());
  }
  if (!daemon_->is_ready()) {
    if (steady_clock::now() - last_progress_ > start_deadline) throw Error("lttng-sessiond did not start in 10 s");
    return false;
  }
  if (tracepoint_ != nullptr) return true;
  // Only now: loaded before the session exists, lttng-ust would attach seconds late.
  alarm(30);  // A collector that hangs here would hang mpiexec. One that dies is replaced.
  void* library = dlopen(installation_.part("libhpctrace-packet-provider.so").c_str(), RTLD_NOW);
  alarm(0);
  if (library == nullptr) throw Error(fmt::format("lttng-ust cannot be loaded: {}", dlerror()));
  tracepoint_ = static_cast<const PacketTracepoint*>(dlsym(library, "hpctrace_packet_tracepoint"));
  if (tracepoint_ == nullptr || !tracepoint_->prepare()) throw Error("lttng-ust did not join the private session");
  daemon_->ask(write_out_metadata);
  return false;
}

double LttngSink::fullness() const {
  return static_cast<double>(bytes_in_flight_ + flushed_space() + max_packet_size) / static_cast<double>(window_);
}

void LttngSink::send(std::string_view packet) {
  if (unconfirmed_.empty()) last_progress_ = steady_clock::now();
  const StreamId stream = load<PacketHeader>(packet.data()).stream;
  tracepoint_->fire(stream.rank, stream.thread, packet);
  bytes_in_flight_ += spaces_.emplace_back(flushed_space() + packet.size() + 64);
  unconfirmed_.push_back(packet);
  if (relay_ == nullptr) return;
  relay_->announce(packet);
  last_sent_ = steady_clock::now();
}

// While a relay is slow to answer, LTTng's timer goes on closing buffers that are nearly empty. So the time since the
// last packet takes up space too, a whole buffer at most.
std::size_t LttngSink::flushed_space() const {
  if (relay_ == nullptr || unconfirmed_.empty()) return 0;
  const double flushes = std::min(1.0, Seconds(steady_clock::now() - last_sent_) / flush_interval);
  return static_cast<std::size_t>(flushes * static_cast<double>(buffers_.size - max_packet_size));
}

std::size_t LttngSink::confirm_stored() {
  if (relay_ != nullptr) relay_->check();
  if (unconfirmed_.empty()) return 0;
  const std::size_t confirmed = count_stored();
  for (std::size_t i = 0; i < confirmed; ++i, unconfirmed_.pop_front(), spaces_.pop_front()) {
    bytes_in_flight_ -= spaces_.front();
  }
  if (confirmed > 0) {
    last_progress_ = steady_clock::now();
  } else if (!daemon_->is_running()) {
    throw Error("lttng-sessiond has died");
  } else if (steady_clock::now() - last_progress_ > store_deadline) {
    throw Error(fmt::format("{} has stored nothing for 4 s", relay_ != nullptr ? "the relay" : "LTTng"));
  } else if (relay_ == nullptr && steady_clock::now() - last_progress_ > 200ms && free_bytes(output_) < buffers_.size) {
    throw Error("the disk is full");
  }
  return confirmed;
}

std::size_t LttngSink::count_stored() {
  if (relay_ != nullptr) return std::min(relay_->take_acks(), unconfirmed_.size());
  stream_file_.refresh();
  std::size_t count = 0;
  while (count < unconfirmed_.size() && stream_file_.find_next(unconfirmed_[count])) ++count;
  return count;
}

bool LttngSink::is_busy() const {
  return stream_file_.exists() && steady_clock::now() - last_progress_ <= 300ms && !stream_file_.has_metadata();
}

}  // namespace hpctrace
