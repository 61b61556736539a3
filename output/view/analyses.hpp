// The reports that the page asks for. They run in the background, while the timeline is in use.
#pragma once

#include <list>
#include <thread>

#include "analysis/model/selection.hpp"
#include "output/view/links.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::output::view {

using Opener = std::function<std::unique_ptr<trace::Trace>()>;

class Analyses {
 public:
  // Starts on the whole run, unless its result is kept with the index.
  Analyses(Opener open, IndexPlace place);

  // The report as JSON for the page, or else how far it has come. Throws Error if it has failed.
  std::string of_whole_run();
  // The same. One that is no longer asked for is given up.
  std::string of_range(Time from, Time to);

  // The longest waits of a thread within some time. Empty until the whole run is analysed.
  [[nodiscard]] std::optional<std::vector<Message>> waits(ThreadId thread, Time from, Time to) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    analysis::Selection selection;
    std::atomic<Clock::time_point> deadline = Clock::time_point::max();
    std::atomic<double> done = 0;
    std::atomic<bool> is_over = false;
    // These two once it is over. It was given up if both are empty.
    std::string result;
    std::string failure;
    std::jthread thread;

    [[nodiscard]] std::string answer() const;
  };

  void start(Job& job);
  void analyse(Job& job, const std::stop_token& stop);

  Opener open_;
  IndexPlace place_;
  std::unique_ptr<BlockFile> file_;
  std::vector<LinkBlock> waits_;
  std::mutex lock_;
  Job whole_;
  std::list<Job> ranges_;  // The latest first.
};

}  // namespace hpctrace::output::view
