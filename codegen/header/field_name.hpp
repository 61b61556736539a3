#pragma once

#include <algorithm>
#include <array>
#include <string>

namespace hpctrace::generator {

// The field that holds an argument. It must not take the name of one that every call's events may have.
inline std::string field_name(const std::string& argument) {
  constexpr std::array common{"rank", "thread", "depth", "name", "omp_thread", "parallel", "site", "correlation_id"};
  return std::ranges::find(common, argument) != common.end() ? "arg_" + argument : argument;
}

}  // namespace hpctrace::generator
