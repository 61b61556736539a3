// Plain data as bytes that last, and back. Reading trusts none of them.
//
// An integer is a LEB128 number, a signed one after zigzag coding; a 16-bit one and a float are their own bytes. A
// text, list or map is its size and then its items, and a struct is the parts that its `members` names, in that order.
#pragma once

#include <ranges>
#include <string>
#include <tuple>

#include "core/format/record.hpp"
#include "core/support/file.hpp"

namespace hpctrace::summary {

template <class T>
concept Verbatim = std::is_same_v<T, std::uint16_t> || std::is_floating_point_v<T>;

class ArchiveWriter {
 public:
  void put(const auto&... values) { (write(values), ...); }

  std::string bytes;

 private:
  void write_number(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    bytes += static_cast<char>(number);
  }

  template <class T>
  void write(const T& value) {
    if constexpr (Verbatim<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_signed_v<T>) {
      write_number(static_cast<std::uint64_t>(value) << 1 ^ (value < 0 ? UINT64_MAX : 0));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      write_number(static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      write_number(value.size());
      bytes += value;
    } else if constexpr (requires { value.save(*this); }) {
      value.save(*this);
    } else if constexpr (requires { T::members(value); }) {
      write(T::members(value));
    } else if constexpr (!std::ranges::range<T>) {
      std::apply([this](const auto&... parts) { this->put(parts...); }, value);
    } else {
      if constexpr (!requires { std::tuple_size<T>::value; }) write_number(value.size());
      for (const auto& item : value) write(item);
    }
  }
};

// Its functions throw Error where the bytes end too soon.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : left_(bytes) {}

  void get(auto&... values) { (read(values), ...); }
  template <class T>
  T take() {
    T value{};
    read(value);
    return value;
  }
  [[nodiscard]] bool at_end() const { return left_.empty(); }

 private:
  std::string_view read_bytes(std::uint64_t size) {
    if (size > left_.size()) throw Error("it ends too soon");
    return std::exchange(left_, left_.substr(size)).substr(0, size);
  }

  std::uint64_t read_number() {
    std::uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(read_bytes(1).front());
      number |= std::uint64_t{byte & 0x7fU} << shift % 64;
      if (byte < 0x80) return number;
    }
  }

  template <class T>
  void read(T& value) {
    if constexpr (Verbatim<T>) {
      value = load<T>(read_bytes(sizeof value).data());
    } else if constexpr (std::is_signed_v<T>) {
      const std::uint64_t number = read_number();
      value = static_cast<T>(number >> 1 ^ (number % 2 != 0 ? UINT64_MAX : 0));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(read_number());
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      value = read_bytes(read_number());
    } else if constexpr (requires { value.restore(*this); }) {
      value.restore(*this);
    } else if constexpr (requires { T::members(value); }) {
      std::apply([this](auto&... parts) { this->get(parts...); }, T::members(value));
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([this](auto&... parts) { this->get(parts...); }, value);
    } else {
      value.clear();
      // One by one, so that a damaged size cannot fill the memory.
      for (std::uint64_t left = read_number(); left > 0; --left) read_item(value);
    }
  }

  template <class Container>
  void read_item(Container& items) {
    if constexpr (requires { typename Container::mapped_type; }) {
      read(items[take<typename Container::key_type>()]);
    } else {
      items.insert(items.end(), take<typename Container::value_type>());
    }
  }

  std::string_view left_;
};

std::string archived(const auto&... values) {
  ArchiveWriter writer;
  writer.put(values...);
  return std::move(writer.bytes);
}

// One zstd frame, with its checksum.
std::string compress(std::string_view bytes, int level);
// Throws Error if it is damaged.
std::string decompress(std::string_view frame);

}  // namespace hpctrace::summary
