#include "analysis/waits/paged_vector.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

namespace hpctrace::analysis::waits {
namespace {

// /tmp is often memory itself.
std::string temporary_folder() {
  const char* chosen = getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

[[noreturn]] void fail(int error) {
  throw Error(
      fmt::format("the search for causes needs a temporary file in {} ({}). Set TMPDIR to a folder with room for "
                  "about the trace's size, or use --profile.",
                  temporary_folder(), describe_errno(error)));
}

Descriptor nameless_file() {
  std::string path = temporary_folder() + "/hpctrace-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file) fail(errno);
  unlink(path.c_str());
  return file;
}

void expect_whole_page(ssize_t moved) {
  if (moved != static_cast<ssize_t>(PagePool::page_bytes)) fail(moved < 0 ? errno : ENOSPC);
}

}  // namespace

void PagePool::load(Pages& pages, std::size_t number) {
  Frame& frame = free_frame();
  frame.pages = &pages;
  frame.number = number;
  Page& page = pages[number];
  page.data = frame.memory;
  if (page.offset >= 0) expect_whole_page(pread(file_.get(), page.data, page_bytes, page.offset));
}

// In huge pages, which spare most of the page faults.
std::byte* PagePool::fresh_memory() {
  constexpr std::size_t block_bytes = std::size_t{2} << 20;
  const std::size_t offset = frames_.size() * page_bytes % block_bytes;
  if (offset == 0) {
    if (!blocks_.emplace_back(static_cast<std::byte*>(std::aligned_alloc(block_bytes, block_bytes)), std::free))
      throw std::bad_alloc();
    madvise(blocks_.back().get(), block_bytes, MADV_HUGEPAGE);
  }
  return blocks_.back().get() + offset;
}

PagePool::Frame& PagePool::free_frame() {
  // With fewer frames than arrays in use, each step would go to the file.
  if (frames_.size() < std::max(frames_allowed_, 2 * arrays_))
    return frames_.emplace_back(Frame{.memory = fresh_memory()});
  Frame& frame = frames_[oldest_++ % frames_.size()];
  Page& page = (*frame.pages)[frame.number];
  if (page.is_dirty) store(page);
  page.data = nullptr;
  return frame;
}

void PagePool::store(Page& page) {
  if (!file_) file_ = nameless_file();
  if (page.offset < 0) page.offset = std::exchange(file_size_, file_size_ + static_cast<std::int64_t>(page_bytes));
  expect_whole_page(pwrite(file_.get(), page.data, page_bytes, page.offset));
  page.is_dirty = false;
}

}  // namespace hpctrace::analysis::waits
