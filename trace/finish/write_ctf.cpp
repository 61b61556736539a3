#include "trace/finish/write_ctf.hpp"

#include <future>
#include <mutex>
#include <ranges>

#include "core/support/progress.hpp"
#include "trace/ctf/metadata.hpp"
#include "trace/ctf/stream_writer.hpp"
#include "trace/finish/narrowest_widths.hpp"
#include "trace/finish/raw_pass.hpp"
#include "trace/packed/write_packed.hpp"
#include "trace/workers/threads.hpp"

namespace hpctrace {
namespace {

// One process's part. All make each call together.
class Pass {
 public:
  Pass(raw::RawTrace& raw, fs::path folder, trace::Workers& processes)
      : raw_(raw),
        folder_(std::move(folder)),
        processes_(processes),
        threads_(trace::threads_for(processes)),
        ranks_(trace::Partition(raw.loads(), processes.size()).ranks_of(processes.index())) {}

  // False if they are too narrow.
  bool write_streams(const ctf::Widths& widths);
  // For the root.
  ctf::Contents contents(ctf::Widths widths);

 private:
  void for_each_rank(const std::function<void(int)>& work);

  raw::RawTrace& raw_;
  fs::path folder_;
  trace::Workers& processes_;
  std::size_t threads_;
  std::vector<int> ranks_;

  std::mutex results_lock_;
  std::map<int, trace::Integrity> found_;
  ctf::Contents written_;
};

void Pass::for_each_rank(const std::function<void(int)>& work) {
  const Progress progress("finishing the trace", raw_.bytes() / processes_.size());
  std::uint64_t read = raw_.bytes_read();
  auto workers = std::async(std::launch::async, [&] { packed::for_each_rank(ranks_, threads_, work); });
  while (workers.wait_for(std::chrono::milliseconds(500)) != std::future_status::ready) {
    const std::uint64_t before = std::exchange(read, raw_.bytes_read());
    if (processes_.is_root()) Progress::advance(read - before);
  }
  workers.get();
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

trace::Integrity write_ctf(raw::RawTrace& raw, const fs::path& folder, trace::Workers& processes) {
  Pass pass(raw, folder, processes);
  ctf::Widths widths;
  with_raw_pass(raw, processes, [&] {
    widths = narrowest_widths(raw.magnitudes(), raw.catalog(), raw.highest_number());
    if (!pass.write_streams(widths)) pass.write_streams(widths = ctf::Widths::widest(raw.catalog()));
  });

  const ctf::Contents contents = pass.contents(std::move(widths));
  if (processes.is_root()) {
    write_file(folder / "metadata", ctf::write_metadata(contents, raw.catalog()));
    ctf::make_durable(folder / "metadata");
    ctf::make_durable(folder);
  }
  return contents.integrity;
}

}  // namespace hpctrace
