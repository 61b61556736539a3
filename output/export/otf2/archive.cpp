#include "output/export/otf2/archive.hpp"

#include <fmt/format.h>

namespace hpctrace::output::exports::otf2 {
namespace {

OTF2_ErrorCode first_failure = OTF2_SUCCESS;

OTF2_ErrorCode note_failure(void* /*data*/, const char* /*file*/, std::uint64_t /*line*/, const char* /*function*/,
                            OTF2_ErrorCode code, const char* /*format*/, va_list /*values*/) {
  if (first_failure == OTF2_SUCCESS && code > OTF2_SUCCESS) first_failure = code;
  return code;
}

// One chunk for each writer; refusing a second makes the library write the first out. By itself it keeps 128 MiB.
void* allocate_chunk(void* /*data*/, OTF2_FileType /*type*/, OTF2_LocationRef /*location*/, void** chunk,
                     std::uint64_t size) {
  return *chunk != nullptr ? nullptr : *chunk = std::malloc(size);
}

void free_chunk(void* /*data*/, OTF2_FileType /*type*/, OTF2_LocationRef /*location*/, void** chunk, bool /*final*/) {
  std::free(std::exchange(*chunk, nullptr));
}

OTF2_FlushType always_flush(void* /*data*/, OTF2_FileType /*type*/, OTF2_LocationRef /*location*/, void* /*caller*/,
                            bool /*final*/) {
  return OTF2_FLUSH;
}

constexpr OTF2_MemoryCallbacks memory_callbacks{allocate_chunk, free_chunk};
constexpr OTF2_FlushCallbacks flush_callbacks{always_flush, nullptr};

template <class Handle>
Handle* checked(Handle* handle) {
  Archive::check(handle != nullptr ? OTF2_SUCCESS : OTF2_ERROR_INVALID);
  return handle;
}

}  // namespace

void Archive::check(OTF2_ErrorCode code) {
  if (first_failure == OTF2_SUCCESS) first_failure = code;
  if (first_failure == OTF2_SUCCESS) return;
  throw Error(
      fmt::format("cannot write the OTF2 archive: {}. Write it elsewhere, or export less with --from, --to or --ranks.",
                  OTF2_Error_GetDescription(first_failure)));
}

Archive::Archive(const fs::path& folder) {
  OTF2_Error_RegisterCallback(note_failure, nullptr);
  archive_ =
      checked(OTF2_Archive_Open(folder.c_str(), archive_name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
  check(OTF2_Archive_SetFlushCallbacks(archive_, &flush_callbacks, nullptr));
  check(OTF2_Archive_SetMemoryCallbacks(archive_, &memory_callbacks, nullptr));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
  check(OTF2_Archive_SetCreator(archive_, "hpctrace"));
  check(OTF2_Archive_OpenEvtFiles(archive_));
}

Archive::~Archive() {
  // After a failed write, closing makes the library free its buffers twice.
  if (archive_ != nullptr && first_failure == OTF2_SUCCESS) OTF2_Archive_Close(archive_);
}

Location& Archive::location(ThreadId id) {
  std::optional<Location>& location = locations_[id];
  if (!location) location.emplace(checked(OTF2_Archive_GetEvtWriter(archive_, reference(id))));
  return *location;
}

void Archive::retire(ThreadId id) {
  constexpr std::size_t most_open = 64;
  retired_.push_back(id);
  if (retired_.size() <= most_open) return;
  close_writer(location(retired_.front()));
  retired_.pop_front();
}

void Archive::close_writer(Location& ended) {
  if (ended.writer_ != nullptr) check(OTF2_Archive_CloseEvtWriter(archive_, std::exchange(ended.writer_, nullptr)));
}

OTF2_GlobalDefWriter* Archive::begin_definitions() {
  for (auto& [id, location] : locations_) close_writer(this->location(id));
  check(OTF2_Archive_CloseEvtFiles(archive_));
  // Readers expect these files, though all our definitions are global.
  check(OTF2_Archive_OpenDefFiles(archive_));
  for (const auto& [id, location] : locations_)
    check(OTF2_Archive_CloseDefWriter(archive_, checked(OTF2_Archive_GetDefWriter(archive_, reference(id)))));
  check(OTF2_Archive_CloseDefFiles(archive_));
  return checked(OTF2_Archive_GetGlobalDefWriter(archive_));
}

void Archive::close(const std::string& description) {
  check(OTF2_Archive_SetDescription(archive_, description.c_str()));
  check(OTF2_Archive_Close(std::exchange(archive_, nullptr)));
}

}  // namespace hpctrace::output::exports::otf2
