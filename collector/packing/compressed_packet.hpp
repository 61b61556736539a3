// A packet as `--store packed` sends it on: its header with another version, a Prefix, and its records as a zstd frame.
// It is found, checked and confirmed like any other.
#pragma once

#include <memory>
#include <string>

#include "core/format/packet.hpp"

struct ZSTD_CCtx_s;

namespace hpctrace {

// The number of the packed format, which an earlier hpctrace names when it refuses it.
inline constexpr std::uint16_t compressed_version = 5;

// These take an intact packet.
bool is_compressed(std::string_view packet);
std::size_t original_size(std::string_view packet);
// Of a compressed one. Empty if they are broken.
std::string decompress_records(std::string_view packet);

class PacketCompressor {
 public:
  PacketCompressor();

  // The packet itself, if it would get no smaller. The result lasts until the next call.
  std::string_view compress(std::string_view packet);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
  std::string planes_;
  std::string result_;
};

}  // namespace hpctrace
