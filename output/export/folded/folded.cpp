// Folded stacks: one line for each call path, with the microseconds that the samples give it.
#include <fmt/format.h>

#include "output/export/formats.hpp"
#include "output/export/output_file.hpp"
#include "output/slices/cut.hpp"
#include "output/slices/samples.hpp"

namespace hpctrace::output::exports {
namespace {

struct StackTotals final : SliceSink {
  void enter(const Event& /*event*/) override {}
  void leave(const SliceEnd& /*end*/) override {}
  void instant(const Event& event) override {
    if (const auto sample = sample_of(event)) weights[{event.path, sample->is_blocked}] += sample->weight;
  }

  std::map<std::pair<trace::PathId, bool>, Time> weights;
};

trace::Integrity write_folded(const Request& request) {
  const auto trace = request.open();
  StackTotals totals;
  trace::Integrity integrity = read_cut(*trace, request.selection, totals);
  if (totals.weights.empty()) {
    throw Error(request.selection.is_everything()
                    ? "this trace has no samples. Record it again without --sample off, or let the program run longer."
                    : "this part of the trace has no samples. Choose a larger one.");
  }

  // Paths that differ only in their lines become one.
  std::map<std::string, Time> stacks;
  for (const auto& [key, weight] : totals.weights) {
    const std::string path = folded_path(trace->catalog(), key.first);
    stacks[(path.empty() ? "[unknown]" : path) + (key.second ? ";[blocked]" : "")] += weight;
  }
  std::string out;
  for (const auto& [stack, weight] : stacks)
    out += fmt::format("{} {}\n", stack, std::chrono::ceil<std::chrono::microseconds>(weight).count());
  OutputFile(request.output).write(out);
  return integrity;
}

}  // namespace

Format folded_format() { return {.name = "folded", .reader = "a flame-graph tool", .write = write_folded}; }

}  // namespace hpctrace::output::exports
