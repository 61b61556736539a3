#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/support/text.hpp"
#include "output/compare/compare.hpp"

namespace hpctrace::output {
namespace {

using namespace analysis::compare;

std::string percent_of(double share) { return fmt::format("{:.{}f}%", 100 * share, share < 0.1 ? 1 : 0); }

std::string with_place(const Change& change) {
  const std::string place = place_of(change.site);
  return change_text(change) + (place.empty() ? "" : " (" + place + ")");
}

// Up to three that go the same way as the whole, and matter beside the largest.
std::string main_parts(const std::vector<Change>& changes, double whole) {
  std::vector<std::string> parts;
  double largest = 0;
  for (const Change& change : changes) {
    const double size = std::abs(change.difference());
    if (change.difference() * whole <= 0 || parts.size() == 3 || size < largest / 4) continue;
    largest = std::max(largest, size);
    parts.push_back(fmt::format("{} in {}", compared_time(size), with_place(change)));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

void add_difference(const Comparison& comparison, std::vector<std::string>& lines) {
  const Difference& overall = comparison.overall;
  const std::string& before = comparison.sides.front().name;
  const std::string& after = comparison.sides.back().name;
  const std::string times = fmt::format("{} against {}", compared_time(overall.after), compared_time(overall.before));
  const std::string noise = compared_time(overall.noise);
  if (!overall.is_clear()) {
    lines.push_back(fmt::format("{} differs from {} only within noise: {}, or {:+.1f}%. Noise may explain {}.", after,
                                before, times, 100 * overall.share(), noise));
    const double top = overall.changes.front().difference();
    if (!comparison.scaling && std::abs(top) > 0.05 * overall.before)
      lines.push_back(fmt::format("It {} {}.", top > 0 ? "loses" : "saves", main_parts(overall.changes, top)));
    return;
  }
  const bool is_slower = overall.after > overall.before;
  const double factor = is_slower ? overall.after / overall.before : overall.before / overall.after;
  const std::string size = factor >= 2 ? fmt::format("{:.1f} times", factor) : percent_of(std::abs(overall.share()));
  lines.push_back(fmt::format("{} is {} {} than {}: {}. Noise may explain {}.", after, size,
                              is_slower ? "slower" : "faster", before, times, noise));
  if (comparison.scaling) return;
  lines.push_back(fmt::format("It {} {}.", is_slower ? "loses" : "saves",
                              main_parts(overall.changes, overall.after - overall.before)));
}

void add_scaling(const Scaling& scaling, std::vector<std::string>& lines) {
  const Scaling::Size& small = scaling.sizes.front();
  const Scaling::Size& large = scaling.sizes.back();
  const double ideal = large.threads / small.threads;
  lines.push_back(fmt::format("{} scaling from {:g} to {:g} threads gives a speed-up of {:.2f}, where {:.3g} is ideal.",
                              scaling.kind == Scaling::Kind::weak ? "Weak" : "Strong", small.threads, large.threads,
                              large.speedup, ideal));
  if (scaling.falling) {
    const Scaling::Row& row = scaling.rows[*scaling.falling];
    lines.push_back(fmt::format("{} falls most, from {:.0f}% to {:.0f}%.", row.label,
                                100 * row.values.front().value_or(0), 100 * row.values.back().value_or(0)));
  }
  if (large.speedup < 0.95 * ideal)
    lines.push_back(fmt::format("Against ideal scaling it loses {}.", main_parts(scaling.losses, 1)));
}

void add_history(const Comparison& comparison, std::vector<std::string>& lines) {
  const auto size = [](const Difference& step) { return step.is_clear() ? std::abs(step.after - step.before) : 0; };
  const auto most = std::ranges::max_element(comparison.history, {}, size);
  if (most == comparison.history.end() || !most->is_clear()) return;
  lines.push_back(fmt::format("The largest change, {:+.0f}%, comes with {}: {}.", 100 * most->share(),
                              comparison.sides.at(most - comparison.history.begin() + 1).name,
                              main_parts(most->changes, most->after - most->before)));
}

std::string gate_line(const Gate& gate) {
  if (gate.result == Gate::Result::too_noisy) {
    return fmt::format(
        "The machine is too noisy to tell whether it is over {:g}% slower, so the gate passes. Give "
        "more runs for each side, or use a quieter machine.",
        gate.percent);
  }
  const bool has_failed = gate.result == Gate::Result::failed;
  return fmt::format("The gate {}: it is {} {:g}% slower.", has_failed ? "fails" : "passes",
                     has_failed ? "over" : "not over", gate.percent);
}

}  // namespace

std::string compared_time(double seconds) {
  if (seconds == 0) return "0";
  return seconds >= 10 && seconds < 1000 ? fmt::format("{:.1f} s", seconds) : format_seconds(seconds);
}

std::string change_text(const Change& change) {
  return change.caller.empty() ? change.text : change.text + ", called by " + change.caller;
}

std::vector<std::string> verdict_of(const Comparison& comparison) {
  std::vector<std::string> lines;
  add_difference(comparison, lines);
  if (comparison.scaling) add_scaling(*comparison.scaling, lines);
  add_history(comparison, lines);
  if (comparison.gate) lines.push_back(gate_line(*comparison.gate));
  return lines;
}

}  // namespace hpctrace::output
