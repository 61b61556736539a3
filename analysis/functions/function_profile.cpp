#include "analysis/functions/function_profile.hpp"

#include "analysis/functions/function_table.hpp"

namespace hpctrace::analysis {
namespace {

class FunctionProfiling final : public Analysis {
 public:
  explicit FunctionProfiling(Pass& pass) : pass_(pass), table_(pass.work.trace.catalog()) {
    pass.need<Samples>().listen([this](const Sample& sample) {
      const bool counts = sample.is_programs && pass_.selection.has_rank(sample.thread.rank);
      last_paths_[sample.thread] = counts ? sample.path : no_path;
      if (counts) table_.add(clipped(sample, pass_.selection));
    });
  }

  [[nodiscard]] bool takes(const trace::Type& type) const override { return type.is(sampling::counter); }

  void add(const Event& event) override {
    const auto [increase, counter] = event.as<sampling::counter>();
    const PathId path = last_paths_[{event.rank, event.thread}];
    if (path != no_path && pass_.selection.has_time(event.time))
      table_.add_counter(event.rank, path, counter, increase);
  }

  void finish() override { pass_.result<FunctionProfile>() = table_.finish(pass_.workers); }

 private:
  Pass& pass_;
  FunctionTable table_;
  ByThread<PathId> last_paths_;  // A counter follows its sample.
};

}  // namespace

void analyse(Pass& pass, FunctionProfile& /*result*/) { pass.need<FunctionProfiling>(); }

}  // namespace hpctrace::analysis
