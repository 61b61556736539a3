// Several runs show their noise by their scatter. Two single runs show some of it too, because a machine that is busy
// now and then leaves some steps alone, and one that is slow throughout slows every function.
#include "analysis/compare/noise.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/steps/median.hpp"

namespace hpctrace::analysis::compare {
namespace {

// Shares of the run time: the noise of runs that show none of theirs, and the most that a machine's speed moves.
constexpr double assumed_noise = 0.05;
constexpr double machine_swing = 0.25;
constexpr double least_noise = 0.005;

// On a mean thread.
std::map<std::string, double> function_times(const Run& run) {
  std::map<std::string, double> times;
  for (const Run::Function& function : run.functions) times[function.name] += function.seconds / run.threads;
  return times;
}

struct FunctionEvidence {
  double growth = 0;  // Of a function, beyond what the machine and sampling can explain.
  double common = 0;  // By which share all but the one that grew most have surely grown.
};

FunctionEvidence from_functions(const Run& quick, const Run& slow) {
  if (quick.functions.empty() || slow.functions.empty()) return {};
  std::map<std::string, double> before = function_times(quick);
  // The sampler slows down in a long run.
  const double period = std::clamp(slow.seconds / 1000, 0.004, 0.032) / std::max(slow.threads, 1.0);
  FunctionEvidence found;
  std::array<double, 2> top{};
  std::array<double, 2> rest{};
  for (const auto& [name, after] : function_times(slow)) {
    const double earlier = before[name];
    const double error = std::sqrt((earlier + after) * period);
    // An address for a name may be that of any function of the other build.
    if (name.find("+0x") == std::string::npos)
      found.growth = std::max(found.growth, after - (1 + machine_swing) * earlier - 4 * error);
    if (after - earlier > top[1] - top[0]) top = {earlier, after};
    rest[1] += after;
  }
  for (const auto& [name, earlier] : before) rest[0] += earlier;
  rest = {rest[0] - top[0], rest[1] - top[1]};
  if (rest[0] > 0.1 * quick.seconds) {
    const double growth = rest[1] - rest[0] - std::sqrt((rest[0] + rest[1]) * period) / 2;
    found.common = std::clamp(growth / rest[0], 0.0, machine_swing);
  }
  return found;
}

double sum_of(const std::vector<double>& steps, std::size_t part, std::size_t parts) {
  const auto at = [&](std::size_t n) { return steps.begin() + static_cast<std::ptrdiff_t>(steps.size() * n / parts); };
  return std::accumulate(at(part), at(part + 1), 0.0);
}

// The time that the loop has gained in its quickest steps, and in nearly every stretch of it.
std::optional<double> from_steps(const Run& quick, const Run& slow) {
  if (quick.steps.size() < 5 || slow.steps.size() < 5) return std::nullopt;
  const auto at_best = [](const Run& run) {
    return steps::quantile(run.steps, 0.1) * static_cast<double>(run.step_count);
  };
  const double growth = at_best(slow) - at_best(quick);
  if (quick.step_count != slow.step_count || quick.steps.size() != slow.steps.size()) return growth;
  const std::size_t parts = std::min<std::size_t>(quick.steps.size(), 10);
  const double per_point = static_cast<double>(quick.step_count) / static_cast<double>(quick.steps.size());
  std::vector<double> growths;
  for (std::size_t part = 0; part < parts; ++part)
    growths.push_back(sum_of(slow.steps, part, parts) - sum_of(quick.steps, part, parts));
  const double steady = steps::quantile(growths, 0.25) * static_cast<double>(parts) * per_point;
  // Where only some kinds of step are slower, the quickest are not. Then every stretch must be, and about equally.
  const auto [least, most] = std::ranges::minmax(growths);
  return least > 0.75 * most ? steady : std::min(growth, steady);
}

// By how much `slow` is surely slower. It may be negative.
double certain_loss(const Run& quick, const Run& slow) {
  const double difference = slow.seconds - quick.seconds;
  const FunctionEvidence functions = from_functions(quick, slow);
  const double crowding = std::max(slow.without_core / slow.threads - quick.without_core / quick.threads, 0.0);
  const double uncrowded = difference - crowding;
  const double steady =
      std::min(from_steps(quick, slow).value_or(uncrowded - assumed_noise * quick.seconds), uncrowded);
  // No machine makes a run half as long again without taking its cores.
  const double beyond_doubt = uncrowded - 2 * machine_swing * quick.seconds - 2 * crowding - 0.1;
  const double loss = std::max(steady - functions.common * quick.seconds, beyond_doubt);
  return std::min(functions.growth > 0 ? std::max(loss, functions.growth) : loss, difference);
}

// Half the width of Student's 99% interval for the difference of the means.
double scatter(const Side& one, const Side& other) {
  constexpr std::array critical{63.66, 9.92, 5.84, 4.60, 4.03, 3.71, 3.50, 3.36, 3.25, 3.17};
  double squares = 0;
  double shares = 0;
  for (const Side* side : {&one, &other}) {
    for (const Run& run : side->runs) squares += std::pow(run.seconds - side->seconds(), 2);
    shares += 1 / static_cast<double>(side->runs.size());
  }
  const std::size_t count = one.runs.size() + other.runs.size() - 2;
  const auto freedom = static_cast<double>(count);
  return (count <= critical.size() ? critical.at(count - 1) : 2.576 + 5.9 / freedom) *
         std::sqrt(squares / freedom * shares);
}

}  // namespace

double noise_between(const Side& before, const Side& after) {
  const bool is_slower = after.seconds() > before.seconds();
  const Side& quick = is_slower ? before : after;
  const Side& slow = is_slower ? after : before;
  const double difference = slow.seconds() - quick.seconds();
  double certain = difference;
  for (const Run& one : quick.runs) {
    for (const Run& other : slow.runs) certain = std::min(certain, certain_loss(one, other));
  }
  double noise = difference - certain;
  if (before.runs.size() + after.runs.size() > 2) noise = std::min(noise, scatter(before, after));
  return std::max(noise, least_noise * before.seconds());
}

}  // namespace hpctrace::analysis::compare
