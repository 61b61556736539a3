#pragma once

#include "test/support/job.hpp"

namespace hpctrace::test {

inline double seconds_in(const json& table) {
  double sum = 0;
  for (const json& row : table) sum += row.at("seconds").get<double>();
  return sum;
}

inline json at_line(const json& table, const std::string& line) {
  json found = json::array();
  for (const json& row : table) {
    if (row.at("site").get<std::string>().ends_with(line)) found.push_back(row);
  }
  return found;
}

}  // namespace hpctrace::test
