#include "analysis/model/pass.hpp"

#include <algorithm>

namespace hpctrace::analysis {

Pass::Pass(const WorkShare& share, const Selection& selected, const Tuning& layout)
    : work(share),
      workers(share.workers),
      selection(selected),
      tuning(layout),
      pacer_(workers, tuning.round != 0 ? tuning.round : work.round,
             [this] { std::ranges::for_each(analyses_, &Analysis::trade); }) {}

void Pass::run() {
  trace::Integrity found = work.read(*this);
  pacer_.finish();
  overview.integrity = work.join(std::move(found));
  overview.selection = selection;
  selection.check_against(overview.integrity);
  if (workers.is_root()) overview.take_names(work.trace.catalog());
  std::ranges::for_each(analyses_, &Analysis::finish);
}

void Pass::add(const Event& event) {
  if (event.type->index >= takers_.size()) [[unlikely]]
    learn_types(*event.type);
  for (Analysis* analysis : takers_[event.type->index]) analysis->add(event);
  ++events_;
  pacer_.add(event);
}

// Some readers find new types as they go.
[[gnu::noinline]] void Pass::learn_types(const trace::Type& latest) {
  while (takers_.size() <= latest.index) {
    const trace::Type& type = work.trace.catalog().types()[takers_.size()];
    std::ranges::copy_if(analyses_, std::back_inserter(takers_.emplace_back()),
                         [&](const Analysis* analysis) { return analysis->takes(type); });
  }
}

}  // namespace hpctrace::analysis
