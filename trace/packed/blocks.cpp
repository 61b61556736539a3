#include "trace/packed/blocks.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "core/format/packet.hpp"
#include "core/format/record.hpp"
#include "trace/packed/bytes.hpp"
#include "trace/packed/compression.hpp"

namespace hpctrace::packed {
namespace {

constexpr std::string_view block_magic{"\x8aHPB", 4};
constexpr std::size_t block_checked_from = offsetof(BlockHeader, size);

}  // namespace

std::optional<Block> intact_block(std::string_view bytes) {
  if (bytes.size() < sizeof(BlockHeader) || !bytes.starts_with(block_magic)) return std::nullopt;
  const auto header = load<BlockHeader>(bytes.data());
  if (header.size < sizeof header || header.size > bytes.size()) return std::nullopt;
  bytes = bytes.substr(0, header.size);
  if (header.checksum != checksum(bytes.substr(block_checked_from))) return std::nullopt;
  return Block{header, bytes.substr(sizeof header)};
}

std::size_t find_block(std::string_view bytes, std::size_t from) { return bytes.find(block_magic, from); }

// Each number as its difference from the entry before.
std::string store_index(std::span<const BlockPlace> places) {
  std::string bytes;
  BlockPlace last;
  for (const BlockPlace& place : places) {
    const Stretch& stretch = place.stretch;
    put_number(bytes, stretch.level);
    put_number(bytes, zigzag(stretch.first_event - last.stretch.first_event));
    put_number(bytes, stretch.events);
    put_number(bytes, zigzag(bits_of(stretch.first_time - last.stretch.first_time)));
    put_number(bytes, bits_of(stretch.last_time - stretch.first_time));
    put_number(bytes, place.offset - last.offset);
    last = place;
  }
  std::string stored;
  compress(bytes, Content::repetitive, stored);
  return stored;
}

std::optional<std::vector<BlockPlace>> load_index(std::string_view content) {
  constexpr std::size_t largest = std::size_t{256} << 20;
  const auto bytes = decompress(content, std::min(largest, 64 * content.size()));
  if (!bytes) return std::nullopt;
  std::vector<BlockPlace> places;
  BlockPlace place;
  for (Cursor cursor(*bytes); !cursor.at_end(); places.push_back(place)) {
    Stretch& stretch = place.stretch;
    stretch.level = cursor.number();
    stretch.first_event += unzigzag(cursor.number());
    stretch.events = cursor.number();
    stretch.first_time = trace::Time(bits_of(stretch.first_time) + unzigzag(cursor.number()));
    stretch.last_time = trace::Time(bits_of(stretch.first_time) + cursor.number());
    place.offset += cursor.number();
  }
  return places;
}

BlockFile::BlockFile(fs::path path, std::uint32_t trace_id)
    : path_(std::move(path)), file_(open_file(path_, O_WRONLY | O_CREAT | O_EXCL)), trace_id_(trace_id) {}

BlockPlace BlockFile::append(int rank, const Stretch& stretch, std::string_view content) {
  std::string block(sizeof(BlockHeader), '\0');
  block += content;
  store(block.data(), BlockHeader{load<std::uint32_t>(block_magic.data()), 0, static_cast<std::uint32_t>(block.size()),
                                  trace_id_, rank, stretch});
  store(&block[offsetof(BlockHeader, checksum)], checksum(std::string_view(block).substr(block_checked_from)));
  return {stretch, write(block)};
}

std::uint64_t BlockFile::write(std::string_view bytes) {
  const std::uint64_t start = size_.fetch_add(bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(start + done));
    if (count < 0 && errno != EINTR) fail_on("write", path_);
    done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
  return start;
}

std::uint64_t BlockFile::absorb(const fs::path& other) {
  const std::uint64_t start = size_;
  const Descriptor source = open_file(other, O_RDONLY);
  std::string buffer(std::size_t{1} << 20, '\0');
  for (ssize_t count = 0; (count = read(source.get(), buffer.data(), buffer.size())) != 0;) {
    if (count < 0 && errno != EINTR) fail_on("read", other);
    if (count > 0) write({buffer.data(), static_cast<std::size_t>(count)});
  }
  fs::remove(other);
  return start;
}

void BlockFile::finish() {
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) fail_on("write", path_);
}

}  // namespace hpctrace::packed
