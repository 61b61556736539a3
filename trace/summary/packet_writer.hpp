// Writes one stream's records as raw packets, for types that are known only as data.
#pragma once

#include "collector/summary/forms.hpp"
#include "core/format/packet.hpp"
#include "core/format/values.hpp"

namespace hpctrace::summary {

class PacketWriter {
 public:
  // The packets go to the end of `out`. They take their stream, flags, first event and clock sample from `model`.
  PacketWriter(std::string& out, const PacketHeader& model) : out_(out), header_(model) {}

  // It leaves out an event without a form, and holds times in order.
  void add(const Form* form, Ticks time, Values values);
  void add(const Form* form, Ticks time, const Scalars& scalars = {}, std::string_view text = {});
  // Leaves a gap.
  void skip(std::uint64_t events);
  // With `ends`, a last packet says that the stream is whole.
  void close(bool ends, std::uint32_t status);

 private:
  void write_packet();

  std::string& out_;
  PacketHeader header_;
  std::string records_;
  Ticks last_{};
};

}  // namespace hpctrace::summary
