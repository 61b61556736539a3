// Workers that run the same code, each on its own part of a trace, and share data only through collectives.
// They may be the threads of one process, or those of many processes under MPI.
//
// Every worker must make the same calls in the same order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "trace/workers/pack_buffer.hpp"

namespace hpctrace::trace {

class Workers {
 public:
  virtual ~Workers() = default;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t index() const { return index_; }
  // The first worker gets the results.
  [[nodiscard]] bool is_root() const { return index_ == 0; }

  // Hands each worker its buffer, and returns the one from each. Empty ones do not travel.
  virtual PackBuffers all_to_all(PackBuffers buffers) = 0;

  virtual std::int64_t min(std::int64_t own) = 0;
  std::int64_t max(std::int64_t own) { return ~min(~own); }
  bool any(bool own) { return max(own ? 1 : 0) != 0; }
  void barrier() { min(0); }

  // Everyone's value, by index, for the root. The others get none.
  template <class Value>
  std::vector<Value> gather(Value own) {
    PackBuffers arrived = gather_buffers(is_root() ? PackBuffer() : PackBuffer::of(own));
    std::vector<Value> all;
    if (is_root()) all.push_back(std::move(own));
    for (std::size_t from = 1; from < arrived.size(); ++from)
      all.push_back(std::exchange(arrived[from], {}).take<Value>());
    return all;
  }

  // Everyone's rows, one list after the other, for the root.
  template <class Row>
  std::vector<Row> gather_rows(std::vector<Row> own) {
    std::vector<Row> all;
    for (std::vector<Row>& rows : gather(std::move(own)))
      std::ranges::move(std::exchange(rows, {}), back_inserter(all));
    return all;
  }

  // One worker's value, for everyone.
  template <class Value>
  Value broadcast(const Value& own, std::size_t from = 0) {
    PackBuffer arrived = broadcast_buffer(from == index_ ? PackBuffer::of(own) : PackBuffer(), from);
    return arrived.take<Value>();
  }

  template <class Value>
  std::vector<Value> all_gather(const Value& own) {
    return broadcast(gather(own));
  }

  // For everyone: the root's value, after `add(value, other)` for each of the others in order.
  template <class Value, class Add>
  Value all_reduce(Value own, Add add) {
    std::vector<Value> all = gather(std::move(own));
    for (std::size_t other = 1; other < all.size(); ++other) add(all.front(), all[other]);
    return broadcast(is_root() ? std::move(all.front()) : Value{});
  }

 protected:
  Workers(std::size_t size, std::size_t index) : size_(size), index_(index) {}

 private:
  virtual PackBuffers gather_buffers(PackBuffer own) = 0;
  virtual PackBuffer broadcast_buffer(PackBuffer own, std::size_t from) = 0;

  std::size_t size_;
  std::size_t index_;
};

class Alone final : public Workers {
 public:
  Alone() : Workers(1, 0) {}
  PackBuffers all_to_all(PackBuffers buffers) override { return buffers; }
  std::int64_t min(std::int64_t own) override { return own; }

 private:
  PackBuffers gather_buffers(PackBuffer own) override { return {std::move(own)}; }
  PackBuffer broadcast_buffer(PackBuffer own, std::size_t /*from*/) override { return own; }
};

}  // namespace hpctrace::trace
