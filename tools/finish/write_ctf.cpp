#include "tools/finish/write_ctf.hpp"

#include <future>
#include <mutex>

#include "tools/clocks/alignment.hpp"
#include "tools/ctf/metadata.hpp"
#include "tools/ctf/stream_writer.hpp"
#include "tools/team/threads.hpp"

namespace hpctrace {
namespace {

// What one process has written.
struct Written {
  std::map<int, std::uint64_t> events_by_rank;
  std::set<std::uint32_t> types;

  static auto members(auto& self) { return std::tie(self.events_by_rank, self.types); }
};

class Discard final : public trace::EventSink {
 public:
  void add(const trace::Event& /*event*/) override {}
};

// Calls `work` with the place of each of this process's ranks, on all its cores.
void for_each_rank(const raw::RawTrace& raw, std::size_t ranks, team::Team& processes, const Progress& progress,
                   const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const double bytes = static_cast<double>(raw.bytes()) / static_cast<double>(processes.size());
  std::vector<std::future<void>> workers(std::min(ranks, team::threads_for(processes)));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t place = next++; place < ranks; place = next++) work(place);
    });
  }
  for (auto& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(500)) != std::future_status::ready) {
      if (processes.leads()) progress(std::min(static_cast<double>(raw.bytes_read()) / bytes, 1.0));
    }
    worker.get();
  }
}

}  // namespace

trace::Condition write_ctf(raw::RawTrace& raw, const fs::path& folder, team::Team& processes,
                           const Progress& progress) {
  std::vector<int> ranks = team::Partition(raw.loads(), processes.size()).ranks_of(processes.place());
  std::ranges::sort(ranks);
  const bool has_met_sites = clocks::align(raw, processes);
  if (processes.size() > 1) {
    Discard nowhere;
    for_each_rank(raw, has_met_sites ? 0 : ranks.size(), processes, progress,
                  [&](std::size_t place) { raw.read_ranks({ranks[place]}, nowhere); });
    raw.agree_on_sites(processes);
  }
  const std::size_t sites = raw.catalog().site_count();

  ctf::Contents contents;
  contents.number_width = raw.highest_number() <= UINT16_MAX ? 2 : 4;
  std::vector<trace::Condition> parts(ranks.size());
  Written written;
  std::mutex written_lock;
  for_each_rank(raw, ranks.size(), processes, progress, [&](std::size_t place) {
    ctf::StreamWriter writer(folder / ctf::stream_file_name(ranks[place]), contents.number_width);
    parts[place] = raw.read_ranks({ranks[place]}, writer);
    writer.finish();
    const std::lock_guard guard(written_lock);
    written.events_by_rank[ranks[place]] = writer.events();
    for (const trace::Type* type : writer.types_used()) written.types.insert(type->index);
  });
  if (processes.size() > 1 && raw.catalog().site_count() != sites)
    throw Error("the processes do not find the same source lines. Finish the trace without mpiexec");

  for (const trace::Condition& part : parts) contents.condition.include(part);
  contents.condition = raw.join(std::move(contents.condition), processes);
  for (Written& some : processes.gather(std::move(written))) {
    contents.events_by_rank.merge(some.events_by_rank);
    for (const std::uint32_t index : some.types) contents.types[index] = &raw.catalog().types()[index];
  }
  if (!processes.leads()) return contents.condition;
  write_file(folder / "metadata", ctf::write_metadata(contents, raw.catalog()));
  ctf::make_durable(folder / "metadata");
  ctf::make_durable(folder);
  return contents.condition;
}

}  // namespace hpctrace
