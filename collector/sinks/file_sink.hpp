// Appends packets to a plain file. It never fails: a full disk drops packets, whose numbering then tells what is lost.
#pragma once

#include "collector/sinks/sink.hpp"
#include "core/job/trace_folder.hpp"

namespace hpctrace {

class FileSink final : public Sink {
 public:
  FileSink(NodeFolder node, fs::path path);

  void send(std::string_view packet) override;
  std::size_t confirm_stored() override { return std::exchange(unconfirmed_, 0); }

  void put_aside(std::string_view packet) { write_all(reserve_, packet); }
  void seal();

 private:
  NodeFolder node_;
  fs::path path_;
  // Disk space set aside, so that a full disk still takes definitions and the count of what is missing.
  Descriptor reserve_;
  Descriptor file_;
  std::size_t unconfirmed_ = 0;
  bool said_full_ = false;
};

// False leaves the file as it was, and the reason in errno.
bool append_whole(const Descriptor& file, std::string_view packet);

}  // namespace hpctrace
