#include "user/program_text.hpp"

#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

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

// 0 if no character begins here.
std::size_t character_size(std::span<const char> text) {
  const auto byte = [text](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U; };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  const std::size_t size = lead < 0xc2 || lead > 0xf4 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // These bounds rule out overlong forms, surrogates, and what lies beyond Unicode.
  const unsigned lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const unsigned highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (byte(1) < lowest || byte(1) > highest) return 0;
  for (std::size_t i = 2; i < size; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
  }
  return size;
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

void make_valid(std::span<char> text) noexcept {
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    if (size == 0) text.front() = '?';
    text = text.subspan(size == 0 ? 1 : size);
  }
}

std::string valid_text(std::string_view text) {
  std::string copy(text);
  make_valid(copy);
  return copy;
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
