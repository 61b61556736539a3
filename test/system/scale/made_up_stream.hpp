// Writes one thread's raw packets, as its collector would have. A tick is a nanosecond.
#pragma once

#include <fcntl.h>

#include "collector/packing/compressed_packet.hpp"
#include "core/format/record.hpp"
#include "core/job/trace_folder.hpp"

namespace hpctrace::test {

class MadeUpFile {
 public:
  MadeUpFile(const NodeFolder& node, bool is_packed) : file_(open_file(node.seal(), O_WRONLY | O_CREAT)) {
    if (!is_packed) return;
    compressor_.emplace();
    write_file(node.packed_mark(), "");
  }

  void write(std::string_view packet) {
    if (!write_all(file_, compressor_ ? compressor_->compress(packet) : packet)) fail_on("write", "a packet");
  }

 private:
  Descriptor file_;
  std::optional<PacketCompressor> compressor_;
};

class MadeUpStream {
 public:
  MadeUpStream(MadeUpFile& file, StreamId stream) : file_(file), packet_(max_packet_size, '\0') {
    header_.stream = stream;
  }

  template <class... Fields>
  void add(std::uint64_t time, const Event<Fields...>& event, const std::type_identity_t<Fields>&... values) {
    if (used_ + max_record_size > packet_.size() || (time - last_) >> 32 != 0) flush();
    if (header_.events++ == 0) header_.first_ticks = Ticks{last_ = time};
    const char* end = encode_record<Layout::compact>(&packet_[used_], history_, event.id, time - last_, values...);
    used_ = static_cast<std::size_t>(end - packet_.data());
    last_ = time;
  }

  void end(std::uint32_t threads) {
    flush();
    header_.flags = PacketHeader::ends_stream;
    header_.process_threads = threads;
    write();
  }

 private:
  void flush() {
    if (header_.events == 0) return;
    write();
    ++header_.sequence;
    header_.first_event += std::exchange(header_.events, 0);
    used_ = sizeof header_;
    history_.clear();
  }

  void write() {
    header_.sealed_at = {Ticks{last_}, static_cast<std::int64_t>(last_)};
    file_.write(seal_packet(packet_.data(), header_, used_ - sizeof header_));
  }

  MadeUpFile& file_;
  std::string packet_;
  std::size_t used_ = sizeof(PacketHeader);
  PacketHeader header_{};
  History history_;
  std::uint64_t last_ = 0;
};

}  // namespace hpctrace::test
