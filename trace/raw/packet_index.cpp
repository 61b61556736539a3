#include "trace/raw/packet_index.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/job/salvage.hpp"
#include "core/support/text.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::raw {
namespace {

fs::path last_seen_file(const NodeFolder& node) { return node.path() / "last-seen"; }

}  // namespace

std::string_view Packet::records() const {
  if (!is_compressed(bytes)) return bytes.substr(sizeof(PacketHeader));
  if (!decompressed) decompressed = std::make_shared<const std::string>(decompress_records(bytes));
  return *decompressed;
}

void Packet::forget() const {
  decompressed.reset();
  if (file != nullptr) file->forget(bytes.data() - file->data(), bytes.data() + bytes.size() - file->data());
}

void store_shm(const NodeFolder& node, const ShmFolder& shm) {
  write_file(last_seen_file(node), std::to_string(count(shm.control().last_seen)));
  write_file(node.seal(), salvage(shm));
}

PacketIndex::PacketIndex(const NodeFolder& node) {
  const std::string stored_ticks = hpctrace::read_file(last_seen_file(node)).value_or("");
  last_seen_ = Ticks{parse_number<std::uint64_t>(stored_ticks).value_or(UINT64_MAX)};
  // Memory first: a packet that leaves it meanwhile is then on disk.
  if (const auto shm = node.shm()) {
    is_running_ = has_running_process(*shm);
    if (!is_running_) last_seen_ = shm->control().last_seen;
    scan(copies_.emplace_back(salvage(*shm)), nullptr, shm->path());
  }
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(node.path(), error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    const fs::path name = entry->path().filename();
    if (entry->is_regular_file(ignored) && name != "metadata" && !name.native().starts_with('.') &&
        name.extension() != ".idx")
      paths.push_back(entry->path());
  }
  // Backlogs next, for the same reason.
  std::ranges::partition(
      paths, [](const fs::path& path) { return path.filename().native().starts_with(NodeFolder::backlog_prefix); });
  for (const fs::path& path : paths) read_file(path);
  for (const auto& [file, offset, bytes] : broken_) {
    if (!has_copy_of(bytes)) damage_.insert(fmt::format("{} has a broken packet at byte {}", file.string(), offset));
  }
}

void PacketIndex::read_file(const fs::path& path) {
  const Mapping& file = files_.emplace_back(try_open(path, O_RDONLY), Mapping::Access::read);
  if (path.filename().native().starts_with(NodeFolder::fallback_prefix) && file) used_fallback_ = true;
  scan(file.bytes(), &file, path);
}

void PacketIndex::scan(std::string_view bytes, const Mapping* file, const fs::path& path) {
  constexpr std::size_t resident_bytes = std::size_t{4} << 20;
  constexpr std::size_t most_broken = 1 << 16;
  std::size_t forgotten = 0;
  for (std::size_t at = 0; (at = bytes.find(packet_magic, at)) != std::string_view::npos;) {
    if (!starts_with_intact_packet(bytes.substr(at))) {
      if (broken_.size() < most_broken) broken_.push_back({path, at, bytes.substr(at)});
      at += packet_magic.size();
      continue;
    }
    const auto header = load<PacketHeader>(bytes.data() + at);
    if (header.version > format_version && header.version != compressed_version)
      throw trace::newer_format(path, header.version, format_version);
    add({bytes.substr(at, header.size), file});
    at += header.size;
    if (file != nullptr && at - forgotten > resident_bytes) file->forget(std::exchange(forgotten, at), at);
  }
  if (file != nullptr) file->forget(forgotten, bytes.size());
}

// LTTng pads its files with stale bytes, and a writer that dies leaves half a packet. Neither is a loss.
bool PacketIndex::has_copy_of(std::string_view broken_packet) const {
  if (broken_packet.size() < sizeof(PacketHeader)) return false;
  const auto header = load<PacketHeader>(broken_packet.data());
  if (checksums_.contains(header.checksum)) return true;  // The padding may end within the header.
  const auto process = processes_.find(header.stream.process);
  if (process == processes_.end()) return false;
  const auto stream = process->second.find(header.stream.thread);
  return stream != process->second.end() && stream->second.contains(header.sequence);
}

void PacketIndex::add(const Packet& packet) {
  const PacketHeader header = packet.header();
  checksums_.insert(header.checksum);
  // A packet may have been stored twice, or copied while it was still open.
  const auto [entry, is_new] =
      processes_[header.stream.process][header.stream.thread].try_emplace(header.sequence, packet);
  const auto fullness = [](const Packet& copy) { return std::pair(copy.size(), copy.header().sealed_at.ticks); };
  if (!is_new && fullness(packet) > fullness(entry->second)) entry->second = packet;

  if (!samples_) samples_.emplace(header.sealed_at, header.sealed_at);
  if (header.sealed_at.ticks < samples_->first.ticks) samples_->first = header.sealed_at;
  if (header.sealed_at.ticks > samples_->second.ticks) samples_->second = header.sealed_at;
}

}  // namespace hpctrace::raw
