#include "collector/lttng/common/stream_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "core/format/record.hpp"

namespace hpctrace {

bool StreamFile::refresh() {
  // All packets go through the first CPU's buffers.
  if (!file_) file_ = try_open(locate(std::string(channel_name) + "_0"), O_RDONLY);
  size_ = size_of(file_);
  return exists();
}

bool StreamFile::find_next(std::string_view header) {
  const std::size_t packet_size = load<PacketHeader>(header.data()).size;
  if (size_ < found_up_to_ + packet_size) return false;
  // It follows the last one closely, or after the padding that ends one of LTTng's buffers.
  std::string window;
  for (const std::size_t reach : {std::size_t{512}, 4 * static_cast<std::size_t>(getpagesize())}) {
    window.resize(std::min(reach, size_ - found_up_to_));
    if (pread(file_.get(), window.data(), window.size(), static_cast<off_t>(found_up_to_)) < 0) return false;
    const std::size_t found = window.find(header.substr(0, sizeof(PacketHeader)));
    if (found == std::string::npos) continue;
    if (found_up_to_ + found + packet_size > size_) return false;
    found_up_to_ += found + packet_size;
    return true;
  }
  return false;
}

bool StreamFile::has_metadata() const {
  return read_file(locate("metadata")).value_or("").find("hpctrace:packet") != std::string::npos;
}

fs::path StreamFile::locate(std::string_view file_name) const {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder_, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().filename() == file_name) return entry->path();
  }
  return {};
}

}  // namespace hpctrace
