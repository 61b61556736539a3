// Holds packets that have had to leave their rings while a sink is still storing them. It goes with the last of them.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "collector/sinks/file_sink.hpp"

namespace hpctrace {

class OverflowFile {
 public:
  explicit OverflowFile(fs::path path) : path_(std::move(path)), file_(try_open(path_, O_WRONLY | O_CREAT | O_EXCL)) {}
  OverflowFile(const OverflowFile&) = delete;
  OverflowFile& operator=(const OverflowFile&) = delete;
  ~OverflowFile() {
    if (file_ && !is_kept_) unlink(path_.c_str());
  }

  bool append(std::string_view packets) {
    size_ += packets.size();
    return append_whole(file_, packets);
  }
  // A long burst then goes on in another, so that this one can go.
  [[nodiscard]] bool is_large() const { return size_ > std::size_t{4} << 20; }
  // The sink has failed.
  void keep() { is_kept_ = true; }

 private:
  fs::path path_;
  Descriptor file_;
  std::size_t size_ = 0;
  bool is_kept_ = false;
};

}  // namespace hpctrace
