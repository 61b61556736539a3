#include "trace/packed/write_packed.hpp"

#include <fmt/format.h>

#include <mutex>
#include <numeric>

#include "core/support/process.hpp"
#include "core/support/progress.hpp"
#include "trace/ctf/durable_file.hpp"
#include "trace/ctf/widths.hpp"
#include "trace/model/by_thread.hpp"
#include "trace/packed/fingerprint.hpp"
#include "trace/packed/packed_trace.hpp"
#include "trace/workers/threads.hpp"

namespace hpctrace::packed {
namespace {

using trace::Event;
using trace::Integrity;

// Leaves of a recorded event what ctf/ would, so that both stores give the same.
class Finisher {
 public:
  const Event& finished(const Event& recorded) {
    const trace::Type& type = *recorded.type;
    event_ = recorded;
    event_.time = last_time_ = std::clamp(recorded.time, last_time_, latest_time);
    event_.depth = std::min<std::uint32_t>(recorded.depth, UINT16_MAX);
    if (!type.has_path()) {
      event_.site = trace::unknown_site;
      event_.path = trace::no_path;
    }
    if (!type.has_omp_context()) event_.context = {};
    for (std::size_t slot = 0; slot < type.scalar_count; ++slot)
      scalars_[slot] = recorded.values.scalars[slot] & ctf::mask_of(type.scalar_widths[slot]);
    event_.values.scalars = scalars_.data();
    return event_;
  }

 private:
  Event event_;
  Scalars scalars_{};
  trace::Time last_time_{};
};

// Counts in batches, as the line reads the clock.
class ProgressSink final : public trace::EventSink {
 public:
  void add(const Event& /*event*/) override {
    constexpr std::uint64_t batch = 4096;
    if (++events_ % batch == 0) Progress::advance(batch);
  }

 private:
  std::uint64_t events_ = 0;
};

// One process's part. All make each call together.
class Copy {
 public:
  Copy(const Original& original, const fs::path& folder, trace::Workers& processes)
      : original_(original),
        folder_(folder),
        processes_(processes),
        threads_(trace::threads_for(processes)),
        ranks_(trace::Partition(original.loads, processes.size()).ranks_of(processes.index())),
        events_(std::transform_reduce(original.loads.begin(), original.loads.end(), std::uint64_t{0}, std::plus{},
                                      [](const auto& load) { return load.second; })),
        blocking_(original.blocking.value_or(original.loads.empty()
                                                 ? Blocking{most_events / 4, true}
                                                 : Blocking::for_trace(events_, original.loads.size()))),
        trace_id_(processes.broadcast(static_cast<std::uint32_t>(random_id()))),
        file_(folder / name_of_part(processes.index()), trace_id_) {}

  Integrity write_ranks();
  void join_files();
  void write_contents(const Integrity& integrity);
  void check();

 private:
  class RankCopy final : public trace::EventSink {
   public:
    RankCopy(Copy& copy, int rank) : copy_(copy), rank_(rank), writer_(copy.file_, rank, copy.blocking_) {}

    void add(const Event& given) override {
      const Event& event = copy_.original_.is_unfinished ? finisher_.finished(given) : given;
      fingerprint_.add(event);
      writer_.add(event);
      progress_.add(event);
    }
    void finish() { copy_.include(rank_, writer_.finish(), fingerprint_.value()); }

   private:
    Copy& copy_;
    int rank_;
    Finisher finisher_;
    Fingerprint fingerprint_;
    RankWriter writer_;
    ProgressSink progress_;
  };

  // The processes are cut into as many runs as there are files, and the first of each run owns its file.
  [[nodiscard]] std::size_t file_of(std::size_t process) const {
    return process * std::clamp<std::size_t>(original_.nodes, 1, processes_.size()) / processes_.size();
  }
  [[nodiscard]] bool owns_file(std::size_t process) const {
    return process == 0 || file_of(process - 1) != file_of(process);
  }
  [[nodiscard]] std::string name_of_part(std::size_t process) const {
    return owns_file(process) ? events_file_name(file_of(process)) : fmt::format("part_{}", process);
  }
  [[nodiscard]] std::unique_ptr<Progress> progress_of(const char* activity) const {
    return processes_.is_root() ? std::make_unique<Progress>(activity, events_ / processes_.size()) : nullptr;
  }

  Integrity write_whole();
  void include(int rank, const Contents& part, std::uint64_t fingerprint);

  const Original& original_;
  const fs::path& folder_;
  trace::Workers& processes_;
  std::size_t threads_;
  std::vector<int> ranks_;
  std::uint64_t events_;
  Blocking blocking_;
  std::uint32_t trace_id_;
  BlockFile file_;

  std::mutex results_lock_;
  std::map<int, RankPlace> places_;
  std::map<int, std::uint64_t> fingerprints_;
  std::set<std::size_t> type_numbers_;
  LongestWaits longest_waits_;
};

Integrity Copy::write_ranks() {
  const auto progress = progress_of("packing");
  if (original_.loads.empty()) return write_whole();
  std::map<int, Integrity> found;
  for_each_rank(ranks_, threads_, [&](int rank) {
    RankCopy copy(*this, rank);
    Integrity own = original_.trace.read_ranks({rank}, copy);
    copy.finish();
    const std::lock_guard guard(results_lock_);
    found[rank] = std::move(own);
  });
  Integrity all;
  for (const auto& [rank, own] : found) all.include(own);
  return original_.join(std::move(all), processes_);
}

Integrity Copy::write_whole() {
  struct Ranks final : trace::EventSink {
    explicit Ranks(Copy& whole) : copy(whole) {}
    RankCopy& of(int rank) {
      std::unique_ptr<RankCopy>& own = copies[rank];
      if (!own) own = std::make_unique<RankCopy>(copy, rank);
      return *own;
    }
    void add(const Event& event) override { of(event.rank).add(event); }

    Copy& copy;
    trace::ByRank<std::unique_ptr<RankCopy>> copies;
  } ranks(*this);
  Integrity integrity = original_.trace.read(ranks);
  for (const int rank : integrity.ranks) ranks.of(rank);
  for (const auto& [rank, copy] : ranks.copies) {
    copy->finish();
    ranks_.push_back(rank);
  }
  return integrity;
}

void Copy::include(int rank, const Contents& part, std::uint64_t fingerprint) {
  const std::lock_guard guard(results_lock_);
  places_[rank] = part.ranks.at(rank);
  fingerprints_[rank] = fingerprint;
  longest_waits_.include(part.longest_waits);
  for (std::size_t number = 0; number < part.types.size(); ++number) {
    if (part.types[number] != nullptr) type_numbers_.insert(number);
  }
}

void Copy::join_files() {
  file_.finish();
  processes_.barrier();
  const std::size_t own = processes_.index();
  std::map<std::size_t, std::uint64_t> starts;
  if (owns_file(own)) {
    for (std::size_t other = own + 1; other < processes_.size() && !owns_file(other); ++other)
      starts[other] = file_.absorb(folder_ / name_of_part(other));
    if (!starts.empty()) file_.finish();
  }
  starts = processes_.all_reduce(std::move(starts), [](auto& all, auto& more) { all.merge(more); });
  for (auto& [rank, place] : places_) {
    place.file = file_of(own);
    place.part = starts[own];
  }
}

void Copy::write_contents(const Integrity& integrity) {
  const trace::Catalog& catalog = original_.trace.catalog();
  Contents contents;
  contents.trace_id = trace_id_;
  contents.integrity = integrity;
  for (auto& [places, numbers, waits] : processes_.gather(std::tuple(places_, type_numbers_, longest_waits_))) {
    contents.ranks.merge(places);
    contents.longest_waits.include(waits);
    for (const std::size_t number : numbers) {
      contents.types.resize(std::max(contents.types.size(), number + 1));
      contents.types[number] = number == 0 ? &skipped_calls_type() : &catalog.types()[number - 1];
    }
  }
  if (processes_.is_root()) {
    write_file(folder_ / "metadata", store_contents(contents, catalog));
    ctf::make_durable(folder_ / "metadata");
    ctf::make_durable(folder_);
  }
  processes_.barrier();
}

void Copy::check() {
  PackedTrace copy(folder_);
  if (trace::save_catalog(copy.catalog(), false) != trace::save_catalog(original_.trace.catalog(), false))
    throw Error("the packed copy does not have the names and lines of the original");
  const auto progress = progress_of("checking");
  for_each_rank(ranks_, threads_, [&](int rank) {
    Fingerprint fingerprint;
    ProgressSink counter;
    trace::Together both(fingerprint, counter);
    if (!copy.read_ranks({rank}, both).damage.empty() || fingerprint.value() != fingerprints_.at(rank))
      throw Error(fmt::format("the packed copy of rank {} does not read back as it was written", rank));
  });
  processes_.barrier();
}

}  // namespace

void for_each_rank(std::span<const int> ranks, std::size_t threads, const std::function<void(int)>& work) {
  std::atomic<std::size_t> next = 0;
  trace::Alone alone;
  trace::on_threads(alone, std::clamp<std::size_t>(ranks.size(), 1, threads), [&](trace::Workers& /*workers*/) {
    for (std::size_t place = next++; place < ranks.size(); place = next++) work(ranks[place]);
  });
}

Original Original::of(trace::Trace& trace) {
  const auto join = [&trace](Integrity found, trace::Workers& processes) {
    Integrity whole = trace.known_integrity();
    whole.include(processes.all_reduce(std::move(found), std::mem_fn(&Integrity::include)));
    return whole;
  };
  return {.trace = trace,
          .loads = trace.rank_sizes(),
          .nodes = trace.known_integrity().nodes.size(),
          .is_unfinished = trace.rank_sizes().empty(),
          .join = join,
          .blocking = {}};
}

Integrity write_packed(const Original& original, const fs::path& folder, trace::Workers& processes) {
  Copy copy(original, folder, processes);
  Integrity integrity = copy.write_ranks();
  copy.join_files();
  copy.write_contents(integrity);
  copy.check();
  return integrity;
}

}  // namespace hpctrace::packed
