#include "collector/sinks/packet_store.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "collector/sinks/notes.hpp"
#include "core/format/record.hpp"
#include "core/support/process.hpp"

namespace hpctrace {
namespace {

constexpr std::size_t reserve_size = std::size_t{2} << 20;
constexpr std::chrono::milliseconds quiet_time{20};

// A collector that takes over may find the disk full, so it goes on in the space that the first one set aside.
Descriptor open_reserve(const fs::path& path) {
  Descriptor file = try_open(path, O_RDWR | O_CREAT);
  allocate(file, reserve_size);
  const Mapping content(file, Mapping::Access::read);
  std::size_t used = 0;
  while (starts_with_intact_packet(content.bytes().substr(used)))
    used += load<PacketHeader>(content.data() + used).size;
  lseek(file.get(), static_cast<off_t>(used), SEEK_SET);
  return file;
}

bool append_whole(const Descriptor& file, std::string_view packet) {
  const off_t start = lseek(file.get(), 0, SEEK_CUR);
  if (write_all(file, packet)) return true;
  const int reason = errno;
  if (ftruncate(file.get(), start) == 0) lseek(file.get(), start, SEEK_SET);
  errno = reason;
  return false;
}

}  // namespace

PacketStore::PacketStore(const ShmFolder& shm, NodeFolder node, const Settings& settings,
                         const Installation& installation, RelayLink* relay)
    : node_(std::move(node)), suffix_(std::to_string(getpid())), verbose_(settings.verbose), relay_(relay) {
  reserve_ = open_reserve(node_.reserve());
  // Made now, while there is room for them.
  fallback_ = try_open(file(NodeFolder::fallback_prefix), O_WRONLY | O_CREAT | O_EXCL);
  try_open(node_.notes(), O_WRONLY | O_CREAT);

  if (shm.control().collectors_started > 1) tell(node_, "the collector died, and a new one has taken over.");
  try {
    lttng_ = std::make_unique<LttngChannel>(installation, shm.path() / ("lttng-" + suffix_),
                                            file(NodeFolder::lttng_prefix), relay_);
  } catch (const std::exception& error) {
    give_up_on_lttng(error.what());
  }
}

bool PacketStore::accepts(const RingReader& ring) const {
  if (!lttng_) return true;
  // No thread waits for LTTng to start.
  if (!lttng_is_ready_) return ring.is_half_full() && !ring.is_closed();
  return lttng_->has_room();
}

void PacketStore::put(std::string_view packet, RingReader& ring) {
  if (lttng_is_ready_) {
    lttng_->send(packet);
    in_flight_.push_back(&ring);
    if (backlog_) backlog_waits_until_ = std::chrono::steady_clock::now() + quiet_time;
    return;
  }
  if (lttng_ && !backlog_file_) backlog_file_ = try_open(file(NodeFolder::backlog_prefix), O_RDWR | O_CREAT | O_EXCL);
  if (!lttng_ || !append_whole(backlog_file_, packet)) write_to_file(packet);
  ring.release();
}

void PacketStore::put_aside(std::string_view packet) { write_all(reserve_, packet); }

bool PacketStore::settle(bool has_writers) {
  if (!has_writers) backlog_waits_until_ = {};
  if (relay_ != nullptr) relay_->exchange();
  try {
    return lttng_ && forward();
  } catch (const std::exception& error) {
    give_up_on_lttng(error.what());
    return true;
  }
}

bool PacketStore::forward() {
  if (!lttng_is_ready_) {
    if (!lttng_->try_connect()) return false;
    lttng_is_ready_ = true;
    if (verbose_)
      say(fmt::format("transport: lttng, in a private session{}", relay_ != nullptr ? ", to the relay" : ""));
    backlog_ = Mapping(backlog_file_, Mapping::Access::read);
    backlog_left_ = backlog_.bytes();
  }
  const std::size_t stored = lttng_->confirm_stored();
  for (std::size_t i = 0; i < stored; ++i, in_flight_.pop_front()) {
    if (in_flight_.front() != nullptr) in_flight_.front()->release();
  }
  return hand_over_backlog() || stored > 0;
}

bool PacketStore::hand_over_backlog() {
  if (!backlog_) return false;
  if (backlog_left_.empty() && std::ranges::count(in_flight_, nullptr) == 0) {
    backlog_ = {};
    backlog_file_ = {};
    fs::remove(file(NodeFolder::backlog_prefix));
    return false;
  }
  // Threads come first: the backlog waits for a lull, and takes at most half of LTTng's buffers.
  if (!is_handing_over() || !lttng_->is_under_half_full()) return false;
  const std::string_view packet = backlog_left_.substr(0, load<PacketHeader>(backlog_left_.data()).size);
  const auto offset = static_cast<std::size_t>(packet.data() - backlog_.data());
  lttng_->send(packet);
  in_flight_.push_back(nullptr);
  backlog_left_.remove_prefix(packet.size());
  backlog_.forget(offset, offset + packet.size());
  return true;
}

void PacketStore::give_up_on_lttng(const std::string& reason) {
  tell(node_, relay_ != nullptr
                  ? fmt::format("node {} keeps its data in {}, because {}.", host_name(), node_.path().string(), reason)
                  : fmt::format("writing to a plain file instead of through LTTng, because {}.", reason));
  const std::deque<std::string_view> unconfirmed = lttng_ ? lttng_->unconfirmed() : std::deque<std::string_view>();
  lttng_.reset();
  lttng_is_ready_ = false;
  // The backlog's own file stays, and finishing reads it.
  for (std::size_t i = 0; i < in_flight_.size(); ++i) {
    if (in_flight_[i] == nullptr) continue;
    write_to_file(unconfirmed.at(unconfirmed.size() - in_flight_.size() + i));
    in_flight_[i]->release();
  }
  in_flight_.clear();
}

void PacketStore::write_to_file(std::string_view packet) {
  if (append_whole(fallback_, packet)) return;
  if (!std::exchange(said_full_, true)) {
    tell(node_, fmt::format("cannot write to {}: {}. Events are dropped and counted until there is room.",
                            node_.path().string(), describe_errno(errno)));
  }
  const auto header = load<PacketHeader>(packet.data());
  if (header.stream.thread == definitions_thread || (header.flags & PacketHeader::ends_stream) != 0) put_aside(packet);
}

bool PacketStore::is_handing_over() const {
  return lttng_ && !backlog_left_.empty() && std::chrono::steady_clock::now() >= backlog_waits_until_;
}

bool PacketStore::is_busy() const {
  return lttng_ && (!lttng_is_ready_ || !in_flight_.empty() || backlog_ || lttng_->awaits_metadata());
}

void PacketStore::seal() {
  lttng_.reset();
  std::error_code ignored;
  if (size_of(fallback_) == 0) fs::remove(file(NodeFolder::fallback_prefix), ignored);
  // Renaming needs no free space.
  fs::resize_file(node_.reserve(), static_cast<std::uintmax_t>(lseek(reserve_.get(), 0, SEEK_CUR)), ignored);
  if (node_.is_sealed()) return;
  fs::rename(node_.reserve(), node_.seal(), ignored);
}

}  // namespace hpctrace
