#include "analysis/waits/wait_states.hpp"

#include "analysis/waits/search.hpp"

namespace hpctrace::analysis {
namespace {

// Estimates what recording cost the selected threads.
class TracerCost final : public Analysis {
 public:
  explicit TracerCost(Pass& pass) : pass_(pass), takes_all_(pass.selection.is_everything()) {
    pass.need<waits::CauseSearch>();
  }

  [[nodiscard]] bool takes(const trace::Type& type) const override { return !takes_all_ || type.has_duration; }

  void add(const Event& event) override {
    if (!takes_all_) {
      if (!pass_.selection.has_time(event.time) || !pass_.selection.has_rank(event.rank)) return;
      ++sums_.records;
    }
    // A failed poll reads the clock twice, as a recorded call does.
    if (const auto polls = event.get_if<pmpi::failed_polls>()) sums_.records += 2 * polls->count;
    // The signal and the unwinding take as long as this many.
    if (event.is(sampling::sample)) sums_.records += 200;
    if (const auto wait = event.get_if<core::buffer_wait>())
      sums_.held_up += static_cast<std::uint64_t>(wait->duration.count());
  }

  void finish() override {
    if (takes_all_) sums_.records += pass_.events();
    const Sums all = pass_.workers.all_reduce(sums_, [](Sums& sums, const Sums& more) {
      sums.records += more.records;
      sums.held_up += more.held_up;
    });
    // Typical of an x86-64 server: half of what a call's two events add to it.
    const double per_record = pass_.overview.integrity.transport == "direct" ? 190e-9 : 25e-9;
    const double seconds = 1e-9 * static_cast<double>(all.held_up) + static_cast<double>(all.records) * per_record;
    Diagnosis& diagnosis = pass_.result<WaitStates>().diagnosis;
    const double recorded = trace::to_seconds(diagnosis.parts.recorded());
    diagnosis.tracer_time = std::chrono::round<Time>(std::chrono::duration<double>(std::min(seconds, recorded)));
    diagnosis.tracer_share = recorded > 0 ? std::min(seconds / recorded, 1.0) : 0;
  }

 private:
  struct Sums {
    std::uint64_t records = 0;
    std::uint64_t held_up = 0;  // In nanoseconds.
  };

  Pass& pass_;
  bool takes_all_;
  Sums sums_;
};

}  // namespace

void analyse(Pass& pass, WaitStates& /*result*/) { pass.need<TracerCost>(); }

}  // namespace hpctrace::analysis
