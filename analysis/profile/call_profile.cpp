#include "analysis/profile/call_profile.hpp"

#include "analysis/model/pass.hpp"

namespace hpctrace::analysis {
namespace {

class Profiling final : public Analysis {
 public:
  explicit Profiling(Pass& pass) : pass_(pass), profile_(pass.selection), result_(pass.result<CallProfile>()) {}

  [[nodiscard]] bool takes(const trace::Type& /*type*/) const override { return true; }
  void add(const Event& event) override { profile_.add(event); }

  void finish() override {
    const trace::Integrity& integrity = pass_.overview.integrity;
    const Selection& selection = pass_.selection;
    Workers& workers = pass_.workers;
    profile_.finish(integrity.end);
    std::ranges::copy_if(profile_.rows(), std::back_inserter(result_.profile), [&](const Profile::Row& row) {
      return selection.has_rank(row.rank) && (row.count > 0 || row.time > Time{});
    });
    result_.profile = workers.gather_rows(std::move(result_.profile));
    std::ranges::stable_sort(result_.profile, {}, &Profile::Row::rank);
    for (auto& some : workers.gather(std::map(profile_.openmp().begin(), profile_.openmp().end())))
      result_.openmp.merge(some);
    for (const int rank : integrity.ranks) result_.openmp.try_emplace(rank);
    std::erase_if(result_.openmp, [&](const auto& entry) { return !selection.has_rank(entry.first); });
    result_.open_calls = workers.gather_rows(open_calls(profile_, pass_.work.trace.catalog(), integrity.end));
    std::ranges::stable_sort(result_.open_calls, {}, &OpenCall::thread);
  }

 private:
  Pass& pass_;
  Profile profile_;
  CallProfile& result_;
};

}  // namespace

std::vector<OpenCall> open_calls(const Profile& profile, const trace::Catalog& catalog, Time end) {
  std::vector<OpenCall> calls;
  for (const auto& [id, thread] : profile.threads()) {
    for (const Profile::OpenSlice& slice : thread.open_calls(end)) {
      calls.push_back({id, slice.row->name, catalog.site(slice.row->site), std::max(end, slice.since) - slice.since});
    }
  }
  return calls;
}

void analyse(Pass& pass, CallProfile& /*result*/) { pass.need<Profiling>(); }

}  // namespace hpctrace::analysis
