// How large the values in raw records get.
#pragma once

#include "trace/model/event.hpp"

namespace hpctrace::raw {

class Magnitudes {
 public:
  void note(const trace::Type& type, const std::uint64_t* scalars);
  void include(const Magnitudes& other);

  // By slot: every bit that some value needs.
  [[nodiscard]] Scalars of(const trace::Type& type) const {
    return type.index < bits_.size() ? bits_[type.index] : Scalars{};
  }

  static auto members(auto& self) { return std::tie(self.bits_); }

 private:
  std::vector<Scalars> bits_;  // By type.
};

}  // namespace hpctrace::raw
