// What must be right for a trace to come about.
#pragma once

#include <cstdint>

#include "core/support/environment.hpp"
#include "core/support/installation.hpp"

namespace hpctrace::doctor {

struct Finding {
  enum class Level : std::uint8_t { fine, note, fault };
  Level level;
  std::string subject;
  std::string text;  // For a fault, it ends with the fix.
};

using Findings = std::vector<Finding>;

Findings check_machine(const Installation& installation, const Environment& environment);
Finding check_cuda(const Installation& installation, const Environment& environment);
Findings check_program(const std::string& name, const Installation& installation, const Environment& environment);

}  // namespace hpctrace::doctor
