#include "core/support/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace hpctrace {

namespace {

// " (ulimit -n is 256)" if a limit of the shell's may lie behind the error.
std::string limit_behind(int code) {
  const auto named = [](auto resource, char option, rlim_t unit) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::string();
    return std::string(" (ulimit -") + option + " is " + std::to_string(limit.rlim_cur / unit) + ")";
  };
  switch (code) {
    case EMFILE: return named(RLIMIT_NOFILE, 'n', 1);
    case EFBIG: return named(RLIMIT_FSIZE, 'f', 1024);
    case ENOMEM: return named(RLIMIT_AS, 'v', 1024);
    // A new thread also fails so where its stack does not fit the address space.
    case EAGAIN: return named(RLIMIT_NPROC, 'u', 1) + named(RLIMIT_AS, 'v', 1024);
    default: return {};
  }
}

}  // namespace

std::string describe_errno(int code) { return std::generic_category().message(code) + limit_behind(code); }

void fail_on(std::string_view action, const fs::path& path) {
  const int code = errno;
  throw Error("cannot " + std::string(action) + " " + path.string() + ": " + describe_errno(code));
}

Descriptor::~Descriptor() {
  const int saved = errno;
  if (fd_ >= 0) close(fd_);
  errno = saved;
}

Descriptor try_open(const fs::path& path, int flags, mode_t mode) noexcept {
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC, mode));
}

Descriptor open_file(const fs::path& path, int flags, mode_t mode) {
  Descriptor file = try_open(path, flags, mode);
  if (!file) fail_on((flags & O_CREAT) != 0 ? "create" : "open", path);
  return file;
}

std::size_t size_of(const Descriptor& file) noexcept {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? static_cast<std::size_t>(status.st_size) : 0;
}

bool write_all(const Descriptor& file, std::string_view bytes) noexcept {
  if (!file.check()) return false;
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file.get(), bytes.data(), bytes.size()));
    if (written <= 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

std::optional<std::string> read_file(const fs::path& path) {
  const Descriptor file = try_open(path, O_RDONLY);
  if (!file) return std::nullopt;
  std::string content;
  std::array<char, 4096> block{};
  for (;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size()));
    if (count < 0) return std::nullopt;
    if (count == 0) return content;
    content.append(block.data(), static_cast<std::size_t>(count));
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (!write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC), bytes)) fail_on("write", path);
}

void lock(const Descriptor& file) noexcept { TEMP_FAILURE_RETRY(flock(file.get(), LOCK_EX)); }

bool try_lock(const Descriptor& file) noexcept { return flock(file.get(), LOCK_EX | LOCK_NB) == 0; }

bool is_locked(const fs::path& path) noexcept {
  const Descriptor file = try_open(path, O_RDONLY);
  if (!file) return false;
  if (flock(file.get(), LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  flock(file.get(), LOCK_UN);  // A fork on another thread may have copied the descriptor.
  return false;
}

Mapping::Mapping(const Descriptor& file, Access access) noexcept {
  if (!file.check()) return;
  const std::size_t size = size_of(file);
  const int protection = access == Access::write ? PROT_READ | PROT_WRITE : PROT_READ;
  void* address = mmap(nullptr, size, protection, MAP_SHARED, file.get(), 0);
  if (address == MAP_FAILED) return;
  data_ = static_cast<char*>(address);
  size_ = size;
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

void Mapping::forget(std::size_t begin, std::size_t end) const noexcept {
  const auto page = static_cast<std::size_t>(getpagesize());
  begin -= begin % page;
  end -= end % page;
  if (end > begin) madvise(data_ + begin, end - begin, MADV_DONTNEED);
}

bool allocate(const Descriptor& file, std::size_t size) noexcept {
  if (!file.check()) return false;
  // Growing a file past `ulimit -f` raises SIGXFSZ, which would end the program.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  int result = EINTR;
  while (result == EINTR) result = posix_fallocate(file.get(), 0, static_cast<off_t>(size));
  errno = result;
  return result == 0;
}

std::size_t free_bytes(const fs::path& folder) noexcept {
  struct statvfs status{};
  return statvfs(folder.c_str(), &status) == 0 ? status.f_bavail * status.f_frsize : 0;
}

}  // namespace hpctrace
