// Descriptors, mappings and small files, with errors that name the path.
#pragma once

#include <sys/types.h>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace hpctrace {

namespace fs = std::filesystem;

// A failure whose text is written for the user: the cause, then the way out.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The exit status for bad input, and for a trace that cannot be read or written.
inline constexpr int error_status = 2;

std::string describe_errno(int code);

// Throws "cannot ACTION PATH: REASON" from errno.
[[noreturn]] void fail_on(std::string_view action, const fs::path& path);

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd), failure_(fd < 0 ? errno : EBADF) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)), failure_(other.failure_) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    std::swap(failure_, other.failure_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  // False leaves in errno why it did not open. A system call would only say EBADF.
  [[nodiscard]] bool check() const noexcept {
    if (fd_ < 0) errno = failure_;
    return fd_ >= 0;
  }

 private:
  int fd_ = -1;
  int failure_ = EBADF;
};

Descriptor try_open(const fs::path& path, int flags, mode_t mode = 0666) noexcept;
Descriptor open_file(const fs::path& path, int flags, mode_t mode = 0666);
std::size_t size_of(const Descriptor& file) noexcept;

// False leaves the reason in errno.
bool write_all(const Descriptor& file, std::string_view bytes) noexcept;
std::optional<std::string> read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view bytes);

// Advisory locks. One lasts until every descriptor and mapping of that opening is gone.
void lock(const Descriptor& file) noexcept;
bool try_lock(const Descriptor& file) noexcept;
bool is_locked(const fs::path& path) noexcept;

class Mapping {
 public:
  enum class Access : bool { read, write };

  Mapping() = default;
  // Shares the whole file. Empty if the file is, or if it cannot be mapped, with the reason in errno.
  Mapping(const Descriptor& file, Access access) noexcept;
  Mapping(Mapping&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view bytes() const { return {data_, size_}; }
  explicit operator bool() const { return data_ != nullptr; }

  template <class T>
  [[nodiscard]] T* as() const {
    return size_ >= sizeof(T) ? reinterpret_cast<T*>(data_) : nullptr;
  }

  // Drops pages that have been read from this process's resident memory.
  void forget(std::size_t begin, std::size_t end) const noexcept;

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

// Claims the file's space now: a sparse file on a full file system would be a SIGBUS later.
// False leaves the reason in errno.
bool allocate(const Descriptor& file, std::size_t size) noexcept;
std::size_t free_bytes(const fs::path& folder) noexcept;

}  // namespace hpctrace
