#include "trace/finish/write_ctf.hpp"

#include <future>
#include <mutex>
#include <ranges>

#include "trace/clocks/alignment.hpp"
#include "trace/ctf/metadata.hpp"
#include "trace/ctf/stream_writer.hpp"
#include "trace/finish/magnitudes.hpp"
#include "trace/workers/threads.hpp"

namespace hpctrace {
namespace {

// One process's part. All make each call together.
class Pass {
 public:
  Pass(raw::RawTrace& raw, fs::path folder, trace::Workers& processes, const Progress& progress)
      : raw_(raw),
        folder_(std::move(folder)),
        processes_(processes),
        progress_(progress),
        threads_(trace::threads_for(processes)),
        ranks_(trace::Partition(raw.loads(), processes.size()).ranks_of(processes.index())) {}

  void meet_all_sites();
  ctf::Widths narrowest_widths();
  // False if they are too narrow.
  bool write_streams(const ctf::Widths& widths);
  // For the root.
  ctf::Contents contents(ctf::Widths widths);

 private:
  void for_each_rank(const std::function<void(int)>& work);

  raw::RawTrace& raw_;
  fs::path folder_;
  trace::Workers& processes_;
  const Progress& progress_;
  std::size_t threads_;
  std::vector<int> ranks_;

  std::mutex results_lock_;
  std::map<int, trace::Integrity> found_;
  ctf::Contents written_;
};

void Pass::for_each_rank(const std::function<void(int)>& work) {
  std::atomic<std::size_t> next = 0;
  const std::uint64_t read_before = raw_.bytes_read();
  const double bytes = static_cast<double>(raw_.bytes()) / static_cast<double>(processes_.size());
  std::vector<std::future<void>> workers(std::min(ranks_.size(), threads_));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t place = next++; place < ranks_.size(); place = next++) work(ranks_[place]);
    });
  }
  for (auto& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(500)) != std::future_status::ready) {
      if (processes_.is_root()) progress_(std::min(static_cast<double>(raw_.bytes_read() - read_before) / bytes, 1.0));
    }
    worker.get();
  }
}

void Pass::meet_all_sites() {
  Discard nowhere;
  for_each_rank([&](int rank) { raw_.read_ranks({rank}, nowhere); });
}

ctf::Widths Pass::narrowest_widths() {
  Magnitudes all;
  for_each_rank([&](int rank) {
    Magnitudes own;
    raw_.visit_processes(rank, [&](const raw::ProcessDefinitions& process) { own.skim(process); });
    const std::lock_guard guard(results_lock_);
    all.include(own);
  });
  return processes_.all_reduce(all, std::mem_fn(&Magnitudes::include)).widths(raw_.catalog(), raw_.highest_number());
}

bool Pass::write_streams(const ctf::Widths& widths) {
  std::atomic<bool> is_too_narrow = false;
  for_each_rank([&](int rank) {
    if (is_too_narrow) return;
    const fs::path path = folder_ / ctf::stream_file_name(rank);
    fs::remove(path);
    try {
      ctf::StreamWriter writer(path, widths);
      trace::Integrity found = raw_.read_ranks({rank}, writer);
      writer.finish();
      const std::lock_guard guard(results_lock_);
      found_[rank] = std::move(found);
      writer.describe(rank, written_);
    } catch (const ctf::TooNarrow&) {
      is_too_narrow = true;
    }
  });
  return !processes_.any(is_too_narrow || raw_.catalog().site_count() - 1 > ctf::mask_of(widths.site));
}

ctf::Contents Pass::contents(ctf::Widths widths) {
  ctf::Contents contents;
  contents.widths = std::move(widths);
  for (const auto& [rank, found] : found_) contents.integrity.include(found);
  contents.integrity = raw_.join(std::move(contents.integrity), processes_);
  const auto ids = std::views::keys(written_.types);
  for (auto& [events_by_rank, checksums, texts, types] : processes_.gather(std::tuple(
           written_.events_by_rank, written_.checksums, written_.texts, std::vector(ids.begin(), ids.end())))) {
    contents.events_by_rank.merge(events_by_rank);
    contents.checksums.merge(checksums);
    contents.texts.merge(texts);
    for (const std::uint32_t id : types) contents.types[id] = &raw_.catalog().types()[id % ctf::enumerated_bit];
  }
  return contents;
}

}  // namespace

trace::Integrity write_ctf(raw::RawTrace& raw, const fs::path& folder, trace::Workers& processes,
                           const Progress& progress) {
  Pass pass(raw, folder, processes, progress);
  const bool has_met_sites = clocks::align(raw, processes);
  if (processes.size() > 1) {
    if (!has_met_sites) pass.meet_all_sites();
    raw.agree_on_sites(processes);
  }
  const std::size_t sites = raw.catalog().site_count();
  ctf::Widths widths = pass.narrowest_widths();
  if (!pass.write_streams(widths)) pass.write_streams(widths = ctf::Widths::widest(raw.catalog()));
  if (processes.size() > 1 && raw.catalog().site_count() != sites)
    throw Error("the processes do not find the same source lines. Finish the trace without mpiexec");

  const ctf::Contents contents = pass.contents(std::move(widths));
  if (processes.is_root()) {
    write_file(folder / "metadata", ctf::write_metadata(contents, raw.catalog()));
    ctf::make_durable(folder / "metadata");
    ctf::make_durable(folder);
  }
  return contents.integrity;
}

}  // namespace hpctrace
