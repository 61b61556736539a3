#include "collector/sinks/packet_store.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "collector/sinks/lttng_sink.hpp"
#include "collector/sinks/notes.hpp"
#include "core/format/record.hpp"
#include "core/support/process.hpp"

namespace hpctrace {
namespace {

constexpr std::chrono::milliseconds quiet_time{20};

// A collector that takes over leaves the files of the dead one alone.
fs::path own_file(const fs::path& folder, std::string_view prefix) {
  return folder / fmt::format("{}{}", prefix, getpid());
}

}  // namespace

PacketStore::PacketStore(const ShmFolder& shm, const NodeFolder& node, const Settings& settings,
                         const Installation& installation, RelayLink* relay)
    : PacketStore(
          node,
          [&] {
            if (shm.control().collectors_started > 1) tell(node, "the collector died, and a new one has taken over.");
            return std::make_unique<LttngSink>(installation, own_file(shm.path(), NodeFolder::lttng_prefix),
                                               own_file(node.path(), NodeFolder::lttng_prefix), relay);
          },
          relay) {
  verbose_ = settings.verbose;
  if (settings.store == Store::packed) start_packing();
}

PacketStore::PacketStore(NodeFolder node, const std::function<std::unique_ptr<Sink>()>& open_sink, RelayLink* relay)
    : node_(std::move(node)), relay_(relay), file_(node_, own_file(node_.path(), NodeFolder::fallback_prefix)) {
  try {
    preferred_ = open_sink();
  } catch (const std::exception& error) {
    fall_back(error.what());
  }
}

void PacketStore::start_packing() {
  compressor_.emplace();
  try_open(node_.packed_mark(), O_WRONLY | O_CREAT);
}

bool PacketStore::accepts(const RingReader& ring) const {
  // No thread waits for the sink to start.
  return is_starting() ? ring.is_half_full() && !ring.is_closed() : sink_->fullness() <= 1;
}

void PacketStore::put(std::string_view packet, RingReader& ring) {
  InFlight sent{packet, &ring};
  if (compressor_) sent.packet = *(sent.copy = std::make_unique<const std::string>(compressor_->compress(packet)));
  if (!is_starting()) {
    if (backlog_) backlog_waits_until_ = std::chrono::steady_clock::now() + quiet_time;
    return send(*sink_, std::move(sent));
  }
  if (!backlog_file_)
    backlog_file_ = try_open(own_file(node_.path(), NodeFolder::backlog_prefix), O_RDWR | O_CREAT | O_EXCL);
  if (append_whole(backlog_file_, sent.packet)) return ring.release();
  send(file_, std::move(sent));
  release_stored(file_);
}

bool PacketStore::settle(bool has_writers) {
  if (!has_writers) backlog_waits_until_ = {};
  if (relay_ != nullptr) relay_->exchange();
  try {
    if (is_starting() && !try_start()) return false;
    const bool has_released = release_stored(*sink_);
    const bool has_relieved = relieve_rings();
    return hand_over_backlog() || has_released || has_relieved;
  } catch (const std::exception& error) {
    fall_back(error.what());
    return true;
  }
}

bool PacketStore::try_start() {
  if (!preferred_->try_start()) return false;
  sink_ = preferred_.get();
  if (verbose_) say(fmt::format("transport: lttng, in a private session{}", relay_ != nullptr ? ", to the relay" : ""));
  backlog_ = Mapping(backlog_file_, Mapping::Access::read);
  backlog_left_ = backlog_.bytes();
  return true;
}

void PacketStore::send(Sink& sink, InFlight sent) { sink.send(in_flight_.emplace_back(std::move(sent)).packet); }

bool PacketStore::release_stored(Sink& sink) {
  const std::size_t stored = sink.confirm_stored();
  for (std::size_t i = 0; i < stored; ++i, in_flight_.pop_front()) {
    if (in_flight_.front().ring != nullptr) in_flight_.front().ring->release();
  }
  return stored > 0;
}

// LTTng stores a buffer when it is full or 20 ms old, and a whole ring may not fill one once it is compressed.
bool PacketStore::relieve_rings() {
  if (!compressor_) return false;
  const auto holds_up = [](const InFlight& sent) {
    return sent.ring != nullptr && !sent.ring->is_closed() && sent.ring->is_half_full();
  };
  // Those before the last that lies in such a file have left their rings too.
  const auto in_overflow = [](const InFlight& sent) { return sent.overflow != nullptr; };
  const std::ranges::subrange waiting(std::find_if(in_flight_.rbegin(), in_flight_.rend(), in_overflow).base(),
                                      in_flight_.end());
  if (std::ranges::none_of(waiting, holds_up)) return false;
  std::string packets;
  for (const InFlight& sent : waiting) packets += sent.ring != nullptr ? sent.packet : "";
  std::shared_ptr<OverflowFile> file = overflow_.lock();
  if (!file || file->is_large()) {
    const std::string prefix = fmt::format("{}{}-", NodeFolder::backlog_prefix, ++overflow_files_);
    overflow_ = file = std::make_shared<OverflowFile>(own_file(node_.path(), prefix));
  }
  if (!file->append(packets)) return false;
  for (InFlight& sent : waiting) {
    if (sent.ring == nullptr) continue;
    std::exchange(sent.ring, nullptr)->release();
    sent.overflow = file;
  }
  return true;
}

bool PacketStore::hand_over_backlog() {
  if (!backlog_) return false;
  const auto is_from_backlog = [](const InFlight& sent) { return sent.ring == nullptr && !sent.overflow; };
  if (backlog_left_.empty() && std::ranges::none_of(in_flight_, is_from_backlog)) {
    backlog_ = {};
    backlog_file_ = {};
    fs::remove(own_file(node_.path(), NodeFolder::backlog_prefix));
    return false;
  }
  // Threads come first: the backlog waits for a lull, and takes at most half of the sink's buffers.
  if (!is_handing_over() || sink_->fullness() > 0.5) return false;
  const std::string_view packet = backlog_left_.substr(0, load<PacketHeader>(backlog_left_.data()).size);
  const auto offset = static_cast<std::size_t>(packet.data() - backlog_.data());
  send(*sink_, {packet, nullptr});
  backlog_left_.remove_prefix(packet.size());
  backlog_.forget(offset, offset + packet.size());
  return true;
}

void PacketStore::fall_back(const std::string& reason) {
  if (relay_ != nullptr || is_built_with_lttng())
    tell(node_,
         relay_ != nullptr
             ? fmt::format("node {} keeps its data in {}, because {}.", host_name(), node_.path().string(), reason)
             : fmt::format("writing to a plain file instead of through LTTng, because {}.", reason));
  preferred_.reset();
  sink_ = &file_;
  // The backlog's own file stays, and so do overflow files. Finishing reads them.
  backlog_ = {};
  backlog_left_ = {};
  for (InFlight& sent : std::exchange(in_flight_, {})) {
    if (sent.overflow) sent.overflow->keep();
    if (sent.ring != nullptr) send(file_, std::move(sent));
  }
}

bool PacketStore::is_handing_over() const {
  return !backlog_left_.empty() && std::chrono::steady_clock::now() >= backlog_waits_until_;
}

void PacketStore::seal() {
  sink_ = &file_;
  preferred_.reset();
  file_.seal();
}

}  // namespace hpctrace
