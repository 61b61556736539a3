#include "trace/finish/raw_pass.hpp"

#include "trace/clocks/alignment.hpp"
#include "trace/packed/write_packed.hpp"
#include "trace/workers/threads.hpp"

namespace hpctrace {

void with_raw_pass(raw::RawTrace& raw, trace::Workers& processes, const std::function<void()>& write) {
  const bool has_met_sites = clocks::align(raw, processes);
  if (processes.size() > 1) {
    const std::size_t threads = trace::threads_for(processes);
    const std::vector<int> ranks = trace::Partition(raw.loads(), processes.size()).ranks_of(processes.index());
    Discard nowhere;
    if (!has_met_sites) packed::for_each_rank(ranks, threads, [&](int rank) { raw.read_ranks({rank}, nowhere); });
    raw.agree_on_sites(processes);
  }
  const std::size_t sites = raw.catalog().site_count();
  write();
  if (processes.size() > 1 && raw.catalog().site_count() != sites)
    throw Error("the processes do not find the same source lines. Finish the trace without mpiexec");
}

trace::Integrity write_packed(raw::RawTrace& raw, const fs::path& folder, trace::Workers& processes) {
  trace::Integrity integrity;
  with_raw_pass(raw, processes, [&] {
    constexpr std::uint64_t usual_record_bytes = 16;
    std::vector<trace::Partition::Load> loads = raw.loads();
    for (auto& [rank, size] : loads) size /= usual_record_bytes;
    const auto join = [&](trace::Integrity found, trace::Workers& all) { return raw.join(std::move(found), all); };
    integrity = packed::write_packed({raw, loads, raw.nodes().size(), true, join, {}}, folder, processes);
  });
  return integrity;
}

}  // namespace hpctrace
