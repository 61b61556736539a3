#pragma once

#include <array>
#include <map>
#include <optional>
#include <utility>

#include "trace/model/event.hpp"

namespace hpctrace::trace {

struct ThreadId {
  int rank = 0;
  std::uint32_t thread = 0;  // A Location's number.
  auto operator<=>(const ThreadId&) const = default;
  [[nodiscard]] Location location() const { return Location::of(thread); }
  // For a NumberMap.
  [[nodiscard]] std::uint64_t key() const { return std::uint64_t{static_cast<std::uint32_t>(rank)} << 32 | thread; }
};

// An ordered map that is quick when keys repeat, as they do from one event to the next.
template <class Key, class State>
class RecentMap {
 public:
  RecentMap() = default;
  RecentMap(const RecentMap&) = delete;
  RecentMap& operator=(const RecentMap&) = delete;

  State& operator[](const Key& key) {
    Entry*& recent = recent_[slot_of(key) % recent_.size()];
    if (recent == nullptr || recent->first != key) [[unlikely]]
      recent = look_up(key);
    return recent->second;
  }
  [[nodiscard]] const State* find(const Key& key) const {
    const auto found = states_.find(key);
    return found == states_.end() ? nullptr : &found->second;
  }
  [[nodiscard]] auto begin() const { return states_.begin(); }
  [[nodiscard]] auto end() const { return states_.end(); }
  auto begin() { return states_.begin(); }
  auto end() { return states_.end(); }
  auto from(const Key& key) { return states_.lower_bound(key); }

 private:
  using Entry = std::pair<const Key, State>;

  static std::size_t slot_of(int rank) { return static_cast<std::size_t>(rank); }
  static std::size_t slot_of(ThreadId id) { return 17 * slot_of(id.rank) + id.thread; }
  [[gnu::noinline]] Entry* look_up(const Key& key) { return &*states_.try_emplace(key).first; }

  std::map<Key, State> states_;
  std::array<Entry*, 256> recent_{};
};

template <class State>
using ByThread = RecentMap<ThreadId, State>;
template <class State>
using ByRank = RecentMap<int, State>;

// Gives each event to several analyses.
template <class... Sinks>
class Together final : public trace::EventSink {
 public:
  explicit Together(Sinks&... sinks) : sinks_(sinks...) {}
  void add(const Event& event) override {
    std::apply([&](auto&... sink) { (sink.add(event), ...); }, sinks_);
  }

 private:
  std::tuple<Sinks&...> sinks_;
};

}  // namespace hpctrace::trace
