// Samples and counters, as every export takes them.
#pragma once

#include "trace/model/catalog.hpp"

namespace hpctrace::output {

struct Sample {
  trace::Time weight;
  bool is_blocked;
};

inline std::optional<Sample> sample_of(const trace::Event& event) {
  if (const auto running = event.get_if<sampling::sample>()) return Sample{running->cpu_time, false};
  if (const auto blocked = event.get_if<sampling::blocked>()) return Sample{blocked->duration, true};
  return std::nullopt;
}

// Calls `take(name, value)` for each counter that this event gives.
void each_counter(const trace::Event& event, const auto& take) {
  if (const auto own = event.get_if<user::counter>()) take(own->counter, own->value);
  if (const auto perf = event.get_if<sampling::counter>()) take(perf->counter, static_cast<double>(perf->increase));
  if (const auto usage = event.get_if<sampling::usage>()) {
    take("resident_bytes", static_cast<double>(usage->resident_bytes));
    take("read_bytes", static_cast<double>(usage->read_bytes));
    take("written_bytes", static_cast<double>(usage->written_bytes));
  }
}

// "main;solve;sweep". No name in it has a semicolon or a control character.
std::string folded_path(const trace::Catalog& catalog, trace::PathId path);

}  // namespace hpctrace::output
