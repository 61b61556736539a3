#include "collector/sinks/file_sink.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "collector/sinks/notes.hpp"
#include "core/format/packet.hpp"
#include "core/format/record.hpp"

namespace hpctrace {
namespace {

constexpr std::size_t reserve_size = std::size_t{2} << 20;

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

}  // namespace

bool append_whole(const Descriptor& file, std::string_view packet) {
  const off_t start = lseek(file.get(), 0, SEEK_CUR);
  if (write_all(file, packet)) return true;
  const int reason = errno;
  if (ftruncate(file.get(), start) == 0) lseek(file.get(), start, SEEK_SET);
  errno = reason;
  return false;
}

// All its files are made now, while there is room for them.
FileSink::FileSink(NodeFolder node, fs::path path)
    : node_(std::move(node)),
      path_(std::move(path)),
      reserve_(open_reserve(node_.reserve())),
      file_(try_open(path_, O_WRONLY | O_CREAT | O_EXCL)) {
  try_open(node_.notes(), O_WRONLY | O_CREAT);
}

void FileSink::send(std::string_view packet) {
  ++unconfirmed_;
  if (append_whole(file_, packet)) return;
  if (!std::exchange(said_full_, true)) {
    tell(node_, fmt::format("cannot write to {}: {}. Events are dropped and counted until there is room.",
                            node_.path().string(), describe_errno(errno)));
  }
  const auto header = load<PacketHeader>(packet.data());
  if (header.stream.thread == definitions_thread || (header.flags & PacketHeader::ends_stream) != 0) put_aside(packet);
}

void FileSink::seal() {
  std::error_code ignored;
  if (size_of(file_) == 0) fs::remove(path_, ignored);
  // Renaming needs no free space.
  fs::resize_file(node_.reserve(), static_cast<std::uintmax_t>(lseek(reserve_.get(), 0, SEEK_CUR)), ignored);
  if (!node_.is_sealed()) fs::rename(node_.reserve(), node_.seal(), ignored);
}

}  // namespace hpctrace
