// A trace, in whichever form it is stored.
#pragma once

#include "core/support/file.hpp"
#include "tools/trace/catalog.hpp"
#include "tools/trace/condition.hpp"

namespace hpctrace::trace {

class Trace {
 public:
  virtual ~Trace() = default;

  // Gives all events, once. Each rank's come in time order, and the ranks stay roughly level with each other.
  virtual Condition read(EventSink& sink) = 0;

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }

 protected:
  // Small enough that few messages wait for their other half.
  static constexpr Time rank_slack = std::chrono::microseconds(200);

  Catalog catalog_;
};

// The refusal of a trace that a later hpctrace wrote.
Error newer_format(const fs::path& path, std::uint64_t version);

}  // namespace hpctrace::trace
