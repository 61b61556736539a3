#include "trace/packed/compression.hpp"

#include <zstd.h>

#include <memory>
#include <new>

namespace hpctrace::packed {
namespace {

int level_for(Content content, std::size_t size) {
  constexpr std::size_t large = std::size_t{1} << 20;
  if (content == Content::names) return size < large ? 19 : 9;
  return content == Content::noise ? 1 : 7;
}

std::optional<std::size_t> content_size(std::string_view frames, std::size_t limit) {
  std::size_t total = 0;
  while (!frames.empty()) {
    const std::size_t stored = ZSTD_findFrameCompressedSize(frames.data(), frames.size());
    const std::uint64_t size = ZSTD_getFrameContentSize(frames.data(), frames.size());
    if (ZSTD_isError(stored) != 0 || size > limit - total) return std::nullopt;
    total += size;
    frames.remove_prefix(stored);
  }
  return total;
}

}  // namespace

void compress(std::string_view bytes, Content content, std::string& frames) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  const bool is_noise = content == Content::noise;
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level_for(content, bytes.size()));
  // The longest matches and the smallest table that zstd has: little is left but its Huffman coder.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, is_noise ? 7 : 0);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_hashLog, is_noise ? 6 : 0);
  const std::size_t start = frames.size();
  frames.resize(start + ZSTD_compressBound(bytes.size()));
  const std::size_t size =
      ZSTD_compress2(context.get(), frames.data() + start, frames.size() - start, bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  frames.resize(start + size);
}

std::optional<std::string> decompress(std::string_view frames, std::size_t limit) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  const auto size = content_size(frames, limit);
  if (!size) return std::nullopt;
  std::string bytes(*size, '\0');
  if (ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), frames.data(), frames.size()) != *size)
    return std::nullopt;
  return bytes;
}

}  // namespace hpctrace::packed
