// What the program's own traffic says about the clocks of its nodes: nothing ends before its cause has begun.
#pragma once

#include "trace/clocks/line_fit.hpp"
#include "trace/matching/operation.hpp"

namespace hpctrace::clocks {

// By the node of the cause and that of the effect: the cause's time, and how much later the effect seemed to come.
// Only the quickest are kept.
using Delays = std::map<std::pair<std::size_t, std::size_t>, std::vector<Point>>;

class Causality final : public trace::TrafficListener {
 public:
  explicit Causality(std::map<int, std::size_t> node_of_rank) : node_of_rank_(std::move(node_of_rank)) {}

  void on_message(const trace::Operation& send, const trace::Operation& receive, bool is_ordered) override;
  void on_collective(std::span<const trace::OperationPtr> parts) override;

  [[nodiscard]] Delays delays() const;

 private:
  void add(std::size_t from, trace::Time cause, std::size_t to, trace::Time effect);

  std::map<int, std::size_t> node_of_rank_;
  Delays delays_;
};

}  // namespace hpctrace::clocks
