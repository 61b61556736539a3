#include "collector/summary/archive.hpp"

#include <zstd.h>

#include <memory>

namespace hpctrace::summary {
namespace {

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0) throw Error(std::string("zstd says: ") + ZSTD_getErrorName(result));
  return result;
}

}  // namespace

std::string compress(std::string_view bytes, int level) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  frame.resize(checked(ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size())));
  frame.shrink_to_fit();
  return frame;
}

// As a stream: the size that a damaged frame claims may be any.
std::string decompress(std::string_view frame) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  std::string bytes;
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  ZSTD_outBuffer out{};
  for (std::size_t wanted = 1; wanted != 0;) {
    if (out.pos < out.size) throw Error("it ends too soon");
    bytes.resize(2 * bytes.size() + 4 * frame.size() + 1);
    out = {bytes.data(), bytes.size(), out.pos};
    wanted = checked(ZSTD_decompressStream(context.get(), &out, &in));
  }
  bytes.resize(out.pos);
  return bytes;
}

}  // namespace hpctrace::summary
