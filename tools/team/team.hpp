// Workers that run the same code, each on its own part of a trace, and share nothing but what they exchange.
// They may be the threads of one process, or those of many processes under MPI.
//
// Every worker must make the same calls in the same order.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "tools/team/parcel.hpp"

namespace hpctrace::team {

class Team {
 public:
  virtual ~Team() = default;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t place() const { return place_; }
  // The first worker gets the results.
  [[nodiscard]] bool leads() const { return place_ == 0; }

  // Hands each worker its parcel, and returns the one from each.
  virtual Parcels exchange(Parcels parcels) = 0;

  // Everyone's value, by place, for everyone.
  template <class Value>
  std::vector<Value> share(const Value& own) {
    Parcel parcel;
    parcel.put(own);
    std::vector<Value> all;
    for (Parcel& arrived : exchange(Parcels(size_, parcel))) all.push_back(arrived.take<Value>());
    return all;
  }

  // The same for the leader alone. The others get none.
  template <class Value>
  std::vector<Value> gather(Value own) {
    Parcels parcels(size_);
    std::vector<Value> all;
    if (leads()) {
      all.push_back(std::move(own));
    } else {
      parcels.front().put(own);
    }
    for (Parcel& arrived : exchange(std::move(parcels))) {
      if (arrived.has_more()) all.push_back(std::exchange(arrived, {}).take<Value>());
    }
    return all;
  }

  // Everyone's rows, one list after the other, for the leader.
  template <class Row>
  std::vector<Row> gather_rows(std::vector<Row> own) {
    std::vector<Row> all;
    for (std::vector<Row>& rows : gather(std::move(own)))
      std::ranges::move(std::exchange(rows, {}), back_inserter(all));
    return all;
  }

  // The leader's value, for everyone.
  template <class Value>
  Value announce(const Value& own) {
    Parcel parcel;
    if (leads()) parcel.put(own);
    return exchange(Parcels(size_, parcel)).front().take<Value>();
  }

  // For everyone: the leader's value, after `add(value, other)` for each of the others.
  template <class Value, class Add>
  Value combine(Value own, Add add) {
    std::vector<Value> all = gather(std::move(own));
    for (std::size_t other = 1; other < all.size(); ++other) add(all.front(), all[other]);
    return announce(leads() ? std::move(all.front()) : Value{});
  }

  bool any(bool own) { return std::ranges::max(share<int>(own ? 1 : 0)) != 0; }

 protected:
  Team(std::size_t size, std::size_t place) : size_(size), place_(place) {}

 private:
  std::size_t size_;
  std::size_t place_;
};

class Alone final : public Team {
 public:
  Alone() : Team(1, 0) {}
  Parcels exchange(Parcels parcels) override { return parcels; }
};

}  // namespace hpctrace::team
