#include "user/program_text.hpp"

#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "core/support/utf8.hpp"

namespace hpctrace::user {
namespace {

constexpr std::uintptr_t smallest_page = 4096;

const dl_phdr_info& executable() {
  static const dl_phdr_info info = [] {
    dl_phdr_info first{};
    const auto keep = [](dl_phdr_info* module, std::size_t /*size*/, void* kept) {
      *static_cast<dl_phdr_info*>(kept) = *module;
      return 1;
    };
    dl_iterate_phdr(keep, &first);
    return first;
  }();
  return info;
}

// The kernel fetches the signal set before it refuses the unknown command, so this call has no effect. Containers
// allow it, unlike process_vm_readv.
bool is_readable(const char* address) {
  if (is_constant(address)) return true;
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(address) & ~(smallest_page - 1);
  const int program_errno = errno;
  const bool readable = page != 0 && syscall(SYS_rt_sigprocmask, -1, page, nullptr, 8) == -1 && errno == EINVAL;
  errno = program_errno;
  return readable;
}

}  // namespace

bool is_constant(const void* address) noexcept {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - executable().dlpi_addr;
  for (const auto& segment : std::span(executable().dlpi_phdr, executable().dlpi_phnum)) {
    if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz)
      return (segment.p_flags & (PF_R | PF_W)) == PF_R;
  }
  return false;
}

std::string_view read_text(const char* text, std::span<char> buffer) noexcept {
  if (text == nullptr) return "(null)";
  if (!is_readable(text)) return "(unreadable)";
  std::size_t size = 0;
  while (size < buffer.size() && text[size] != '\0') {
    buffer[size] = text[size];
    ++size;
    if (reinterpret_cast<std::uintptr_t>(text + size) % smallest_page == 0 && !is_readable(text + size)) break;
  }
  make_valid(buffer.first(size));
  return {buffer.data(), size};
}

}  // namespace hpctrace::user
