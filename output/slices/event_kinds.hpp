// What every picture and export needs to know of an event's type.
#pragma once

#include <bit>

#include "trace/model/event.hpp"

namespace hpctrace::output {

struct CounterSample {
  std::string_view name;
  double value = 0;
};

inline bool is_user_event(const trace::Type& type, std::string_view name) {
  return type.source == Source::other && type.name == name && type.provider == "hpctrace_user";
}
inline bool is_counter(const trace::Type& type) { return is_user_event(type, "counter"); }
inline bool names_thread(const trace::Type& type) { return is_user_event(type, "thread_name"); }

// "thread 2", with the name that the program gave it, if any.
inline std::string thread_title(std::uint32_t number, const std::string& given_name) {
  return "thread " + std::to_string(number) + (given_name.empty() ? "" : ": " + given_name);
}

inline CounterSample counter_sample(const trace::Event& event) {
  return {event.text("counter"), std::bit_cast<double>(event.bits("value"))};
}

// "mpi", "omp", "user", or the name of a wrapped library.
inline std::string_view family_of(const trace::Type& type) {
  constexpr std::string_view prefix = "hpctrace_";
  return std::string_view(type.provider).substr(type.provider.starts_with(prefix) ? prefix.size() : 0);
}

}  // namespace hpctrace::output
