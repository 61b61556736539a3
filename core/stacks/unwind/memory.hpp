// Reads of memory that may not be there.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace hpctrace::unwind {

using Word = std::uintptr_t;

// A word as it was read.
struct Observation {
  Word address;
  Word value;
};

// The program's sanitizer has no say in what we read.
[[gnu::no_sanitize_address]] inline Word word_at(Word address) noexcept {
  return *reinterpret_cast<const volatile Word*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// It asks the kernel about each page, and remembers the answers. So it must not outlive one walk of a stack.
class Memory {
 public:
  // Notes each `read` in `log`. The same start and the same observations lead to the same path.
  explicit Memory(std::span<Observation> log = {}) noexcept : log_(log) { trust(reinterpret_cast<Word>(this)); }

  void trust(Word address) noexcept { pages_[(address >> page_bits) % pages_.size()] = ~(address >> page_bits); }
  [[nodiscard]] bool is_readable(Word address, std::size_t size) noexcept;

  [[nodiscard]] std::optional<Word> read(Word address) noexcept {
    const std::optional<Word> value = peek(address);
    if (value && count_++ < log_.size()) log_[count_ - 1] = {address, *value};
    return value;
  }
  // Without a note.
  [[nodiscard]] std::optional<Word> peek(Word address) noexcept {
    if (address % sizeof(Word) != 0 || !has_page(address >> page_bits)) return std::nullopt;
    return word_at(address);
  }
  // For unaligned bytes, without a note.
  template <class T>
  [[nodiscard]] std::optional<T> peek_as(Word address) noexcept {
    if (!is_readable(address, sizeof(T))) return std::nullopt;
    T value;
    __builtin_memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);  // NOLINT(*-no-int-to-ptr)
    return value;
  }

  // It may be more than the log holds.
  [[nodiscard]] std::size_t observations() const noexcept { return count_; }
  void forget_observations_from(std::size_t count) noexcept { count_ = count; }

 private:
  static constexpr unsigned page_bits = 12;

  bool has_page(Word page) noexcept { return pages_[page % pages_.size()] == ~page || probe(page); }
  bool probe(Word page) noexcept;

  std::array<Word, 16> pages_{};  // Inverted, so that an empty place is not page 0.
  std::span<Observation> log_;
  std::size_t count_ = 0;
};

}  // namespace hpctrace::unwind
