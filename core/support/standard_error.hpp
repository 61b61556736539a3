// Our messages go to descriptor 2 only while it is what the program started with: it may since have become a data
// file. This needs only libc.
#pragma once

#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string_view>

#include "core/support/uninterrupted.hpp"

namespace hpctrace {

struct FileIdentity {
  bool is_known = false;
  dev_t device = 0;
  ino_t inode = 0;

  static FileIdentity of_standard_error() noexcept {
    struct stat status{};
    return fstat(STDERR_FILENO, &status) == 0 ? FileIdentity{true, status.st_dev, status.st_ino} : FileIdentity{true};
  }
  bool operator==(const FileIdentity&) const = default;
};

}  // namespace hpctrace

// Both the loader and the recorder define it and fill it in when loaded. A preloaded loader's serves both.
// Our own programs have none.
extern "C" [[gnu::weak, gnu::visibility("default")]] hpctrace::FileIdentity hpctrace_first_stderr;

namespace hpctrace {

inline void remember_standard_error() noexcept {
  if (!hpctrace_first_stderr.is_known) hpctrace_first_stderr = FileIdentity::of_standard_error();
}

inline bool has_own_standard_error() noexcept {
  const FileIdentity* const volatile first = &hpctrace_first_stderr;
  return first == nullptr || !first->is_known ||
         FileIdentity::of_standard_error() == FileIdentity{true, first->device, first->inode};
}

// HPCTRACE_QUIET, read without the settings. A command speaks all the same: a site may set it for every process.
inline bool is_quiet() noexcept {
  const char* value = getenv("HPCTRACE_QUIET");
  if (value == nullptr || strcmp(program_invocation_short_name, "hpctrace") == 0) return false;
  for (const char* on : {"1", "on", "true", "yes"}) {
    if (strcasecmp(value, on) == 0) return true;
  }
  return false;
}

// Writes "hpctrace: MESSAGE" as one line, past the program's stdio buffers.
inline void write_message(std::string_view message) noexcept {
  const Uninterrupted guard;
  if (is_quiet() || !has_own_standard_error()) return;
  const auto piece = [](std::string_view text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
  const std::array line{piece("hpctrace: "), piece(message), piece("\n")};
  if (writev(STDERR_FILENO, line.data(), line.size()) >= 0 || (errno != EPIPE && errno != EFBIG)) return;
  // A closed pipe and a file at its size limit each raise a signal, which would end the program.
  sigset_t raised{};
  sigemptyset(&raised);
  sigaddset(&raised, errno == EPIPE ? SIGPIPE : SIGXFSZ);
  const timespec at_once{};
  sigtimedwait(&raised, nullptr, &at_once);
}

}  // namespace hpctrace
