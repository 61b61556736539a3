// How large the values in raw records get, and so how narrow a finished trace can be.
#pragma once

#include "trace/ctf/widths.hpp"
#include "trace/raw/process_definitions.hpp"

namespace hpctrace {

class Magnitudes {
 public:
  void skim(const raw::ProcessDefinitions& process);
  void include(const Magnitudes& other);

  // They may still be too narrow for the depth of slices, or the number of sites.
  [[nodiscard]] ctf::Widths widths(const trace::Catalog& catalog, std::uint64_t highest_number) const;

  static auto members(auto& self) { return std::tie(self.bits_); }

 private:
  void note(const trace::Type& type, const std::uint64_t* scalars);
  [[nodiscard]] Scalars of(const trace::Type& type) const {
    return type.index < bits_.size() ? bits_[type.index] : Scalars{};
  }

  std::vector<Scalars> bits_;  // By type and slot: every bit that some value needs.
};

}  // namespace hpctrace
