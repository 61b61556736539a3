// Integers in as few bytes as they need: seven bits in each, with the sign in the lowest.
#pragma once

#include <string>

#include "core/support/file.hpp"
#include "trace/model/event.hpp"

namespace hpctrace::output::view {

class VarintWriter {
 public:
  void put(const auto&... values) { (put_one(values), ...); }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  void put_one(trace::Time time) { put_one(time.count()); }
  void put_one(std::string_view text) {
    put_one(text.size());
    bytes_ += text;
  }
  void put_one(std::integral auto number) {
    const auto value = static_cast<std::int64_t>(number);
    auto bits = static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
    for (; bits >= 0x80; bits >>= 7) bytes_ += static_cast<char>(bits | 0x80);
    bytes_ += static_cast<char>(bits);
  }

  std::string bytes_;
};

class VarintReader {
 public:
  explicit VarintReader(std::string bytes) : bytes_(std::move(bytes)) {}

  template <class Number = std::uint32_t>
  Number take() {
    std::uint64_t bits = 0;
    for (int shift = 0;; shift += 7) {
      if (!has_more() || shift > 63) [[unlikely]]
        throw Error("the trace's index is damaged. Remove its folder view/, and start hpctrace view again.");
      const auto byte = static_cast<std::uint8_t>(bytes_[at_++]);
      bits |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<Number>(static_cast<std::int64_t>(bits >> 1 ^ -(bits & 1)));
    }
  }
  trace::Time time() { return take<trace::Time>(); }
  std::string text() {
    const std::size_t size = take();
    return bytes_.substr(std::exchange(at_, at_ + size), size);
  }
  [[nodiscard]] bool has_more() const { return at_ < bytes_.size(); }

 private:
  std::string bytes_;
  std::size_t at_ = 0;
};

}  // namespace hpctrace::output::view
