#include "analysis/replay/replay.hpp"

#include <cmath>

#include "analysis/replay/simulation.hpp"

namespace hpctrace::analysis::replay {

Outcome replay(const waits::Run& run, trace::Workers& workers, const Diagnosis& diagnosis,
               const std::vector<Fix>& fixes, std::size_t least_segments) {
  const std::vector<Fix> agreed = workers.broadcast(fixes);
  if (agreed.empty()) return {};
  const waits::Window whole = workers.broadcast(waits::Window{diagnosis.begin, diagnosis.end});
  const std::vector<Effect> effects = effects_of(agreed, run.activities);
  std::set<ThreadId> counted;
  for (const ThreadTime& thread : diagnosis.threads) counted.insert(thread.lifetime.thread);

  Sample sample(run, workers, whole, least_segments);
  Outcome outcome{.gains = {}, .is_sample = sample.size() > 1};
  std::vector<double> gains(agreed.size());
  Time replayed{};
  Loss loss;
  for (std::size_t window = 0; window < sample.size(); ++window) {
    const Scene scene = sample.take(window, effects);
    if (!workers.is_root()) continue;
    std::ranges::transform(gains, simulate(scene, agreed, effects), gains.begin(), std::plus{});
    replayed += scene.window.end - scene.window.begin;
    for (const Track& track : scene.tracks) {
      if (!counted.contains(track.lifeline.thread)) continue;
      loss = {loss.waiting + track.loss.waiting, loss.in_calls + track.loss.in_calls};
      if (track.is_programs_own) outcome.sees_all_threads = false;
    }
  }

  const double scale = replayed > Time{} ? to_seconds(whole.end - whole.begin) / to_seconds(replayed) : 0;
  outcome.loss = {std::chrono::round<Time>(loss.waiting * scale), std::chrono::round<Time>(loss.in_calls * scale)};
  for (const double gain : gains) outcome.gains.emplace_back(std::llround(std::max(gain, 0.0) * scale));
  return outcome;
}

}  // namespace hpctrace::analysis::replay
