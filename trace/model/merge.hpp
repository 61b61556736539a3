#pragma once

#include <memory>
#include <vector>

#include "trace/model/event.hpp"

namespace hpctrace::trace {

// Several sources as one. At equal times, the one added first goes first.
class Merge final : public EventSource {
 public:
  // Sources may overtake each other by up to `slack`, which saves switching between them for every event.
  explicit Merge(Time slack = {}) : slack_(slack) {}

  void add(std::unique_ptr<EventSource> source);

  [[nodiscard]] Time next_time() const override { return heap_.empty() ? never : heap_.front().time; }
  void read_until(Time limit, EventSink& sink) override;

 private:
  struct Entry {
    Time time;
    std::size_t source;

    auto operator<=>(const Entry&) const = default;
  };

  Time slack_;
  std::vector<std::unique_ptr<EventSource>> sources_;
  std::vector<Entry> heap_;
};

}  // namespace hpctrace::trace
