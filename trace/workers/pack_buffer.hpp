// Values on their way to another worker. Both ends run the same program, so plain data travels as its bytes.
// A struct that holds strings or containers lists its parts in `static auto members(auto& self)`.
#pragma once

#include <cstring>
#include <ranges>
#include <string>
#include <tuple>
#include <vector>

namespace hpctrace::trace {

class PackBuffer {
 public:
  template <class Value>
  static PackBuffer of(const Value& value) {
    PackBuffer buffer;
    buffer.put(value);
    return buffer;
  }
  static auto members(auto& self) { return std::tie(self.bytes_); }

  template <class... Values>
  void put(const Values&... values) {
    (write(values), ...);
  }
  // In the order in which they were put.
  template <class Value>
  Value take() {
    Value value{};
    read(value);
    return value;
  }

  [[nodiscard]] bool has_more() const { return taken_ < bytes_.size(); }
  std::string& bytes() { return bytes_; }
  std::string release() && { return std::move(bytes_); }

 private:
  template <class Value>
  static constexpr bool is_plain = std::is_trivially_copyable_v<Value> && !std::is_pointer_v<Value>;
  template <class Range>
  static constexpr bool is_block = std::ranges::contiguous_range<Range> && is_plain<std::ranges::range_value_t<Range>>;

  template <class Value>
  void write(const Value& value) {
    if constexpr (is_plain<Value>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { Value::members(value); }) {
      std::apply([&](const auto&... parts) { put(parts...); }, Value::members(value));
    } else if constexpr (!std::ranges::range<Value>) {
      std::apply([&](const auto&... parts) { put(parts...); }, value);
    } else if constexpr (is_block<Value>) {
      write(value.size());
      bytes_.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof *value.data());
    } else {
      write(value.size());
      for (const auto& item : value) {
        if constexpr (requires { typename Value::mapped_type; }) {
          put(item.first, item.second);
        } else {
          write(item);
        }
      }
    }
  }

  template <class Value>
  void read(Value& value) {
    if constexpr (is_plain<Value>) {
      copy_to(&value, sizeof value);
    } else if constexpr (requires { Value::members(value); }) {
      std::apply([&](auto&... parts) { (read(parts), ...); }, Value::members(value));
    } else if constexpr (!std::ranges::range<Value>) {
      std::apply([&](auto&... parts) { (read(parts), ...); }, value);
    } else if constexpr (is_block<Value>) {
      value.resize(take<std::size_t>());
      copy_to(value.data(), value.size() * sizeof *value.data());
    } else {
      for (auto left = take<std::size_t>(); left > 0; --left) read_item(value);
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

  void copy_to(void* place, std::size_t size) { taken_ += bytes_.copy(static_cast<char*>(place), size, taken_); }

  std::string bytes_;
  std::size_t taken_ = 0;
};

// One for each worker.
using PackBuffers = std::vector<PackBuffer>;

}  // namespace hpctrace::trace
