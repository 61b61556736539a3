// Writes one thread's raw packets, as its collector would have. A tick is a nanosecond.
#pragma once

#include "core/format/packet.hpp"
#include "core/format/record.hpp"
#include "core/support/file.hpp"

namespace hpctrace::test {

class MadeUpStream {
 public:
  MadeUpStream(const Descriptor& file, StreamId stream) : file_(file), packet_(max_packet_size, '\0') {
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
    if (!write_all(file_, seal_packet(packet_.data(), header_, used_ - sizeof header_))) fail_on("write", "a packet");
  }

  const Descriptor& file_;
  std::string packet_;
  std::size_t used_ = sizeof(PacketHeader);
  PacketHeader header_{};
  History history_;
  std::uint64_t last_ = 0;
};

}  // namespace hpctrace::test
