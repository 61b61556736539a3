// Workers that run the same code, each on its own part of a trace, and share nothing but what they exchange.
// They may be the threads of one process, or those of many processes under MPI.
//
// Every worker must make the same calls in the same order.
#pragma once

#include <algorithm>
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

  // Hands each worker its buffer, and returns the one from each.
  virtual PackBuffers all_to_all(PackBuffers buffers) = 0;

  // Everyone's value, by index, for everyone.
  template <class Value>
  std::vector<Value> all_gather(const Value& own) {
    PackBuffer buffer;
    buffer.put(own);
    std::vector<Value> all;
    for (PackBuffer& arrived : all_to_all(PackBuffers(size_, buffer))) all.push_back(arrived.take<Value>());
    return all;
  }

  // The same for the root alone. The others get none.
  template <class Value>
  std::vector<Value> gather(Value own) {
    PackBuffers buffers(size_);
    std::vector<Value> all;
    if (is_root()) {
      all.push_back(std::move(own));
    } else {
      buffers.front().put(own);
    }
    for (PackBuffer& arrived : all_to_all(std::move(buffers))) {
      if (arrived.has_more()) all.push_back(std::exchange(arrived, {}).take<Value>());
    }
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

  // The root's value, for everyone.
  template <class Value>
  Value broadcast(const Value& own) {
    PackBuffer buffer;
    if (is_root()) buffer.put(own);
    return all_to_all(PackBuffers(size_, buffer)).front().take<Value>();
  }

  // For everyone: the root's value, after `add(value, other)` for each of the others.
  template <class Value, class Add>
  Value all_reduce(Value own, Add add) {
    std::vector<Value> all = gather(std::move(own));
    for (std::size_t other = 1; other < all.size(); ++other) add(all.front(), all[other]);
    return broadcast(is_root() ? std::move(all.front()) : Value{});
  }

  bool any(bool own) { return std::ranges::max(all_gather<int>(own ? 1 : 0)) != 0; }

 protected:
  Workers(std::size_t size, std::size_t index) : size_(size), index_(index) {}

 private:
  std::size_t size_;
  std::size_t index_;
};

class Alone final : public Workers {
 public:
  Alone() : Workers(1, 0) {}
  PackBuffers all_to_all(PackBuffers buffers) override { return buffers; }
};

}  // namespace hpctrace::trace
