#include "output/view/analyses.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "analysis/waits/search.hpp"
#include "core/support/system_calls.hpp"
#include "output/html/page_data.hpp"

namespace hpctrace::output::view {
namespace {

constexpr auto findings_file = "findings";

struct GivenUp : std::exception {};

// Lets the server follow a report, and take its waits.
class Follower final : public analysis::Analysis {
 public:
  explicit Follower(analysis::Pass& pass) : run_(pass.need<analysis::waits::CauseSearch>().run) {}

  void trade() override { on_round(); }
  void finish() override {
    if (on_finish) on_finish(run_);
  }

  std::function<void()> on_round;
  std::function<void(const analysis::waits::Run&)> on_finish;

 private:
  const analysis::waits::Run& run_;
};

std::vector<LinkBlock> store_waits(const analysis::waits::Run& run, BlockFile& file) {
  LinkWriter writer(file);
  for (const auto& [thread, timeline] : run.timelines) {
    for (analysis::waits::Rewind piece(run, timeline, timeline.end); !piece.is_done(); piece.step()) {
      if (!piece->is_wait || piece->kind == analysis::until_fork || piece->length() == Time{}) continue;
      writer.add({piece->partner, thread, piece->begin, piece->end, piece->begin, piece->end, 0,
                  static_cast<int>(piece->kind)});
    }
  }
  return writer.finish();
}

}  // namespace

Analyses::Analyses(Opener open, IndexPlace place) : open_(std::move(open)), place_(std::move(place)) {
  trace::PackBuffer directory;
  file_ = BlockFile::open(place_, findings_file, directory.bytes());
  if (!file_) {
    file_ = BlockFile::create(place_, findings_file);
    start(whole_);
    return;
  }
  whole_.result = directory.take<std::string>();
  waits_ = directory.take<std::vector<LinkBlock>>();
  whole_.is_over = true;
}

std::string Analyses::of_whole_run() { return whole_.answer(); }

std::string Analyses::of_range(Time from, Time to) {
  constexpr std::size_t most_kept = 8;
  constexpr std::ptrdiff_t most_running = 2;
  constexpr std::chrono::seconds patience(3);
  const std::lock_guard guard(lock_);
  std::size_t kept = 0;
  ranges_.remove_if([&](const Job& job) {
    return job.is_over && (++kept > most_kept || (job.result.empty() && job.failure.empty()));
  });
  auto job = std::ranges::find_if(ranges_,
                                  [&](const Job& one) { return one.selection.from == from && one.selection.to == to; });
  if (job == ranges_.end()) {
    if (std::ranges::count_if(ranges_, [](const Job& one) { return !one.is_over; }) >= most_running)
      return Job().answer();
    job = ranges_.emplace(ranges_.begin());
    job->selection.from = from;
    job->selection.to = to;
    start(*job);
  }
  job->deadline = Clock::now() + patience;
  return job->answer();
}

std::optional<std::vector<Message>> Analyses::waits(ThreadId thread, Time from, Time to) const {
  if (!whole_.is_over) return std::nullopt;
  std::vector<Message> found;
  find_links(*file_, waits_, {thread.rank, thread.rank, from, to, false, 400}, [&](const Message& wait) {
    if (wait.to == thread && wait.sent < to && wait.received > from) found.push_back(wait);
  });
  std::ranges::stable_sort(found, std::greater{}, &Message::length);
  found.resize(std::min<std::size_t>(found.size(), 5));
  return found;
}

std::string Analyses::Job::answer() const {
  if (is_over && !failure.empty()) throw Error(failure);
  return is_over && !result.empty() ? result : Json{{"done", done.load()}}.dump();
}

void Analyses::start(Job& job) {
  job.thread = std::jthread([this, &job](const std::stop_token& stop) {
    // Zooms go first. Its workers inherit this.
    setpriority(PRIO_PROCESS, thread_id(), std::min(getpriority(PRIO_PROCESS, thread_id()) + 10, 19));
    try {
      analyse(job, stop);
    } catch (const GivenUp&) {
      job.result.clear();
    } catch (const std::exception& error) {
      job.failure = error.what();
    }
    job.is_over = true;
  });
}

void Analyses::analyse(Job& job, const std::stop_token& stop) {
  const bool is_whole = &job == &whole_;
  const std::unique_ptr<trace::Trace> trace = open_();
  const Time from = job.selection.from;
  const Time length = std::max(std::min(job.selection.to, trace->known_integrity().end) - from, Time(1));
  std::mutex waits_lock;
  trace::Alone alone;
  const analysis::Report report = analysis::make_report(*trace, alone, job.selection, {}, [&](analysis::Pass& pass) {
    auto& follower = pass.need<Follower>();
    follower.on_round = [&] {
      if (stop.stop_requested() || Clock::now() > job.deadline.load()) throw GivenUp();
      if (pass.milestones().empty()) return;
      job.done = std::clamp(trace::to_seconds(pass.milestones().back() - from) / trace::to_seconds(length), 0.0, 1.0);
    };
    if (!is_whole) return;
    follower.on_finish = [&](const analysis::waits::Run& run) {
      const std::vector<LinkBlock> blocks = store_waits(run, *file_);
      const std::lock_guard guard(waits_lock);
      std::ranges::copy(blocks, back_inserter(waits_));
    };
  });
  job.result = embedded(report_data(report));
  if (!is_whole) return;
  trace::PackBuffer directory;
  directory.put(job.result, waits_);
  file_->finish(directory.bytes());
}

}  // namespace hpctrace::output::view
