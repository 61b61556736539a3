#include "output/view/block_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zstd.h>

#include <cstdlib>

#include "trace/model/trace.hpp"
#include "trace/workers/pack_buffer.hpp"

namespace hpctrace::output::view {
namespace {

// Raise it with any change to what an index holds.
constexpr int index_layout = 1;

struct Trailer {
  Block directory;
  std::uint64_t fingerprint = 0;
};

std::optional<fs::path> cache_folder() {
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", "hpctrace"), {"HOME", ".cache/hpctrace"}}) {
    const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing here sets variables.
    if (value != nullptr && value[0] == '/') return fs::path(value) / below;
  }
  return std::nullopt;
}

// Without their times, so that an index is still good after it was copied with its trace.
std::map<std::string, std::uintmax_t> stored_files(const fs::path& folder) {
  std::map<std::string, std::uintmax_t> sizes;
  std::error_code ignored;
  for (const fs::path& part : {folder, folder / "ctf", folder / "packed"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(part, ignored)) {
      const bool is_data = part != folder || entry.path().filename().native().starts_with("rank_");
      if (is_data && entry.is_regular_file(ignored)) sizes[entry.path().filename()] = entry.file_size(ignored);
    }
  }
  return sizes;
}

}  // namespace

IndexPlace::IndexPlace(const fs::path& folder, const trace::Trace& trace) {
  trace::PackBuffer identity;
  identity.put(index_layout, std::string(HPCTRACE_VERSION), trace.known_integrity().origin, trace.known_integrity().end,
               stored_files(folder), trace::save_catalog(trace.catalog()));
  fingerprint = std::hash<std::string>()(identity.bytes());
  folders.push_back(folder / "view");
  if (const auto cache = cache_folder()) folders.push_back(*cache / fmt::format("view-{:016x}", fingerprint));
}

std::unique_ptr<BlockFile> BlockFile::open(const IndexPlace& place, const std::string& name, std::string& directory) {
  for (const fs::path& folder : place.folders) {
    auto found = std::make_unique<BlockFile>();
    found->path_ = folder / name;
    found->file_ = try_open(found->path_, O_RDONLY | O_NONBLOCK);
    found->size_ = found->file_ ? size_of(found->file_) : 0;
    Trailer trailer;
    const auto offset = static_cast<off_t>(found->size_ - sizeof trailer);
    if (pread(found->file_.get(), &trailer, sizeof trailer, offset) != sizeof trailer) continue;
    if (trailer.fingerprint != place.fingerprint) continue;
    try {
      directory = found->read(trailer.directory);
      return found;
    } catch (const Error&) {
      continue;
    }
  }
  return nullptr;
}

std::unique_ptr<BlockFile> BlockFile::create(const IndexPlace& place, const std::string& name) {
  auto made = std::make_unique<BlockFile>();
  made->fingerprint_ = place.fingerprint;
  for (const fs::path& folder : place.folders) {
    std::error_code ignored;
    // What others could read in the cache is more than the trace's own folder may allow.
    if (fs::create_directories(folder, ignored) && folder != place.folders.front())
      fs::permissions(folder, fs::perms::owner_all, ignored);
    if (fs::is_symlink(folder, ignored)) continue;
    // Another server may be using the old one, and keeps it.
    made->path_ = folder / name;
    fs::remove(made->path_, ignored);
    made->file_ = try_open(made->path_, O_RDWR | O_CREAT | O_EXCL);
    if (made->file_) return made;
  }
  std::string temporary = fs::temp_directory_path() / "hpctrace-view-XXXXXX";
  made->file_ = Descriptor(mkostemp(temporary.data(), O_CLOEXEC));
  if (!made->file_) fail_on("create", temporary);
  fs::remove(made->path_ = temporary);
  return made;
}

Block BlockFile::add(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  const Block block{size_.fetch_add(size), size};
  write_at(block.offset, std::string_view(packed).substr(0, size));
  return block;
}

void BlockFile::finish(std::string_view directory) {
  const Trailer trailer{add(directory), fingerprint_};
  write_at(size_, {reinterpret_cast<const char*>(&trailer), sizeof trailer});
}

std::string BlockFile::read(Block block) const {
  constexpr std::uint64_t largest = std::uint64_t{1} << 32;
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string packed(std::min<std::uint64_t>(block.size, size_), '\0');
  if (pread(file_.get(), packed.data(), packed.size(), static_cast<off_t>(block.offset)) == std::ssize(packed)) {
    const std::uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    std::string bytes(size < largest ? size : 0, '\0');
    const std::size_t got =
        ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), packed.data(), packed.size());
    if (ZSTD_isError(got) == 0 && got == size) return bytes;
  }
  throw Error(fmt::format("the index {} is damaged. Remove it, and start hpctrace view again.", path_.string()));
}

void BlockFile::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written <= 0) {
      const std::string reason = describe_errno(errno);
      // It would only keep the disk full.
      unlink(path_.c_str());
      throw Error(
          fmt::format("cannot write the index {}: {}. Make room there. If the trace's folder is read-only, "
                      "the index goes under $XDG_CACHE_HOME.",
                      path_.string(), reason));
    }
    offset += written;
    bytes.remove_prefix(written);
  }
}

}  // namespace hpctrace::output::view
