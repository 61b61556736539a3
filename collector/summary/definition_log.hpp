// The definitions that names are made from afterwards: the schema, modules, call paths, and what was run.
#pragma once

#include <functional>

#include "collector/summary/forms.hpp"
#include "core/format/values.hpp"
#include "core/support/clock.hpp"

namespace hpctrace::summary {

class DefinitionLog {
 public:
  using Visit = std::function<void(EventId, Ticks, Values)>;

  // Drops it if the log is full.
  void add(const Form& form, Ticks time, Values values);
  // In order. Throws Error if the log is damaged.
  void for_each(const Visit& visit) const;
  [[nodiscard]] bool is_full() const { return size_ > largest; }

  static auto members(auto& self) { return std::tie(self.compressed_, self.latest_, self.size_); }

 private:
  static constexpr std::size_t largest = std::size_t{64} << 20;

  std::vector<std::string> compressed_;
  std::string latest_;
  std::size_t size_ = 0;
};

}  // namespace hpctrace::summary
