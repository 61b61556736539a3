// What every picture and export needs to know of an event's type.
#pragma once

#include "trace/model/event.hpp"

namespace hpctrace::output {

// "thread 2", with the name that the program gave it, if any.
inline std::string thread_title(std::uint32_t number, const std::string& given_name) {
  if (!Location::of(number).is_thread()) return given_name.empty() ? "device" : given_name;
  return "thread " + std::to_string(number) + (given_name.empty() ? "" : ": " + given_name);
}

// "mpi", "omp", "user", or the name of a wrapped library.
inline std::string_view family_of(const trace::Type& type) {
  constexpr std::string_view prefix = "hpctrace_";
  return std::string_view(type.provider).substr(type.provider.starts_with(prefix) ? prefix.size() : 0);
}

}  // namespace hpctrace::output
