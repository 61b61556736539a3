// One worker's single pass over its share of a trace, with the analyses that were asked for and those that they need.
#pragma once

#include <memory>
#include <typeindex>

#include "analysis/model/overview.hpp"
#include "trace/workers/pacer.hpp"
#include "trace/workers/work_share.hpp"

namespace hpctrace::analysis {

// Its constructor takes the Pass, and asks it for what it needs. Each step reaches those before it.
class Analysis : public trace::EventSink {
 public:
  [[nodiscard]] virtual bool takes(const trace::Type& /*type*/) const { return false; }
  void add(const Event& /*event*/) override {}
  // All workers take these two steps together: the first now and then while they read, the second once at the end.
  virtual void trade() {}
  virtual void finish() {}
};

class Pass final : trace::EventSink {
 public:
  Pass(const WorkShare& share, const Selection& selected, const Tuning& layout);

  // The pass's one analysis of this class.
  template <std::derived_from<Analysis> Needed>
  Needed& need() {
    std::shared_ptr<void>& slot = made_[typeid(Needed)];
    if (!slot) {
      const auto made = std::make_shared<Needed>(*this);
      analyses_.push_back(made.get());
      slot = made;
    }
    return *static_cast<Needed*>(slot.get());
  }
  // Plain data, whose folder defines `analyse(Pass&, Result&)` to start what fills it. It is whole on the root only.
  template <class Result>
  Result& result() {
    std::shared_ptr<void>& slot = made_[typeid(Result)];
    if (!slot) {
      slot = std::make_shared<Result>();
      analyse(*this, *static_cast<Result*>(slot.get()));
    }
    return *static_cast<Result*>(slot.get());
  }

  // With the other workers. Throws Error if the selection has nothing of the trace.
  void run();
  // How many this worker has read.
  [[nodiscard]] std::uint64_t events() const { return events_; }
  // Rising. They divide the run into windows of a few rounds of events.
  [[nodiscard]] const std::vector<Time>& milestones() const { return pacer_.milestones(); }

  const WorkShare& work;
  Workers& workers;
  const Selection& selection;
  const Tuning& tuning;
  Overview overview;  // From when the analyses finish. Only the root's has sites and paths.

 private:
  void add(const Event& event) override;
  void learn_types(const trace::Type& latest);

  std::map<std::type_index, std::shared_ptr<void>> made_;
  std::vector<Analysis*> analyses_;
  std::vector<std::vector<Analysis*>> takers_;  // By type.
  Pacer pacer_;
  std::uint64_t events_ = 0;
};

}  // namespace hpctrace::analysis
