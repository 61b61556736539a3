#include "analysis/profile/call_profile.hpp"

#include "analysis/profile/profiling.hpp"

namespace hpctrace::analysis {

void Profiling::finish() {
  CallProfile& result = pass_.result<CallProfile>();
  const trace::Integrity& integrity = pass_.overview.integrity;
  const Selection& selection = pass_.selection;
  Workers& workers = pass_.workers;
  profile_.finish(integrity.end);
  const auto is_wanted = [&](const auto& row) {
    return selection.has_rank(row.rank) && (row.count > 0 || row.time > Time{});
  };
  std::ranges::copy_if(profile_.rows(), std::back_inserter(result.profile), is_wanted);
  result.profile = workers.gather_rows(std::move(result.profile));
  std::ranges::stable_sort(result.profile, {}, &Profile::Row::rank);
  std::ranges::copy_if(profile_.path_rows(), std::back_inserter(result.call_paths), is_wanted);
  result.call_paths = workers.gather_rows(std::move(result.call_paths));
  std::ranges::stable_sort(result.call_paths, {},
                           [](const Profile::PathRow& row) { return std::pair(-row.time, row.rank); });
  for (auto& some : workers.gather(std::map(profile_.openmp().begin(), profile_.openmp().end())))
    result.openmp.merge(some);
  for (const int rank : integrity.ranks) result.openmp.try_emplace(rank);
  std::erase_if(result.openmp, [&](const auto& entry) { return !selection.has_rank(entry.first); });
  result.open_calls = workers.gather_rows(open_calls(profile_, pass_.work.trace.catalog(), integrity.end));
  std::ranges::stable_sort(result.open_calls, {}, &OpenCall::thread);
}

std::vector<OpenCall> open_calls(const Profile& profile, const trace::Catalog& catalog, Time end) {
  std::vector<OpenCall> calls;
  for (const auto& [id, thread] : profile.threads()) {
    for (const Profile::OpenSlice& slice : thread.open_calls(end)) {
      calls.push_back({id, slice.row->name, catalog.site(slice.row->site), std::max(end, slice.since) - slice.since,
                       slice.place(catalog), call_path(catalog, slice.path())});
    }
  }
  return calls;
}

void analyse(Pass& pass, CallProfile& /*result*/) { pass.need<Profiling>(); }

}  // namespace hpctrace::analysis
