#include "core/stacks/unwind/memory.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace hpctrace::unwind {

bool Memory::is_readable(Word address, std::size_t size) noexcept {
  if (address + size < address) return false;
  for (Word page = address >> page_bits; size != 0 && page <= (address + size - 1) >> page_bits; ++page) {
    if (!has_page(page)) return false;
  }
  return true;
}

// This compares one word and then wakes nobody. Unlike mincore it sees guard pages, and no sandbox forbids it.
bool Memory::probe(Word page) noexcept {
  const int program_errno = errno;
  std::uint32_t other = 0;
  const bool is_there =
      syscall(SYS_futex, page << page_bits, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &other, 0) >= 0 || errno == EAGAIN;
  errno = program_errno;
  if (is_there) trust(page << page_bits);
  return is_there;
}

}  // namespace hpctrace::unwind
