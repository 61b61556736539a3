#include "tools/finish/write_ctf.hpp"

#include <future>
#include <mutex>

#include "core/support/process.hpp"
#include "tools/ctf/metadata.hpp"
#include "tools/ctf/stream_writer.hpp"

namespace hpctrace {

trace::Condition write_ctf(raw::RawTrace& raw, const fs::path& folder, const Progress& progress) {
  const std::vector<int> ranks = raw.ranks();
  std::deque<trace::Condition> parts(ranks.size());
  ctf::Contents contents;
  contents.number_width = raw.highest_number() <= UINT16_MAX ? 2 : 4;

  std::mutex contents_lock;
  std::atomic<std::size_t> next = 0;
  const auto write_ranks = [&] {
    for (std::size_t i = next++; i < ranks.size(); i = next++) {
      ctf::StreamWriter writer(folder / ctf::stream_file_name(ranks[i]), contents.number_width);
      raw.open_rank(ranks[i], parts[i])->read_until(trace::never, writer);
      writer.finish();
      const std::lock_guard guard(contents_lock);
      contents.events_by_rank[ranks[i]] = writer.events();
      for (const trace::Type* type : writer.types_used()) contents.types[type->index] = type;
    }
  };
  std::vector<std::future<void>> workers(std::min(ranks.size(), usable_cpus()));
  for (auto& worker : workers) worker = std::async(std::launch::async, write_ranks);
  for (auto& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(500)) != std::future_status::ready) {
      progress(static_cast<double>(raw.bytes_read()) / static_cast<double>(raw.bytes()));
    }
    worker.get();
  }

  contents.condition = raw.combine(parts);
  write_file(folder / "metadata", ctf::write_metadata(contents, raw.catalog()));
  ctf::make_durable(folder / "metadata");
  ctf::make_durable(folder);
  return contents.condition;
}

}  // namespace hpctrace
