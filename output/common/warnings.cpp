#include "output/common/warnings.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace hpctrace::output {

std::string selection_note(const analysis::Selection& selection, const trace::Integrity& integrity) {
  return fmt::format("this is a part of a trace: {}, from {:g} s to {:g} s.",
                     format_ranks(selection.ranks_of(integrity)), trace::to_seconds(selection.from),
                     trace::to_seconds(selection.clip(integrity.end)));
}

std::vector<std::string> caveats(const analysis::Selection& selection, const trace::Integrity& integrity) {
  std::vector<std::string> lines = integrity.flaws();
  for (const std::string& note : integrity.notes) lines.push_back("Note: " + note);
  if (!selection.is_everything()) lines.push_back("Note: " + selection_note(selection, integrity));
  return lines;
}

std::vector<std::string> warnings(const analysis::Report& report) {
  std::vector<std::string> lines = caveats(report.selection, report.integrity);
  const std::vector<trace::NodeTiming>& nodes = report.integrity.nodes;
  if (const auto unaligned = std::ranges::count(nodes, trace::NodeTiming::wall_clock, &trace::NodeTiming::source)) {
    lines.push_back(
        fmt::format("{} of {} could be placed in time only by the wall clock, so waits between nodes may be off.",
                    unaligned, counted(nodes.size(), "node")));
  }
  const auto mention = [&](std::uint64_t count, std::string_view noun, std::string_view what) {
    if (count > 0) lines.push_back(fmt::format("{} {}.", counted(count, noun), what));
  };
  mention(report.unmatched_messages, "message", "had no other end: sent and never received, or the reverse");
  mention(report.unknown_messages, "message", "cannot be matched, because the other end or the order was not recorded");
  mention(report.mismatched_collectives, "collective", "had ranks that disagreed on the function or the root");
  mention(report.volumes.clock_violations, "message", "arrived before being sent, so the nodes' clocks differ");
  std::uint64_t missed = 0;
  for (const analysis::ThreadUse& thread : report.thread_use) missed += thread.missed_samples;
  mention(missed, "sample", "could not be taken; their time counts where the next one fell");
  return lines;
}

}  // namespace hpctrace::output
