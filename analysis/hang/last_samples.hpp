// What each thread's own code was last seen doing.
#pragma once

#include "analysis/functions/samples.hpp"

namespace hpctrace::analysis {

class LastSamples {
 public:
  struct Sight {
    Time time{};
    PathId path = no_path;
    Origin origin;
    bool is_blocked = false;  // Since that time.
  };

  // `profile` gets the same events.
  LastSamples(const Profile& profile, const Catalog& catalog) : profile_(profile), stacks_(catalog) {}

  void add(const Event& event) {
    if (event.type->source != Source::sampling) return;
    const ThreadId thread{event.rank, event.thread};
    if (event.is(sampling::blocking)) {
      const Stack& stack = stacks_[event.path];
      if (stack.owner == Owner::program) sights[thread] = {event.time, event.path, stack.origin, true};
    } else if (is_sample(*event.type)) {
      // A thread that sleeps in a loop has no other samples.
      const Sample sample = read_sample(event, profile_, stacks_);
      if (sample.is_programs && sample.origin.line != unknown_site)
        sights[thread] = {event.time, event.path, sample.origin};
    }
  }

  std::map<ThreadId, Sight> sights;

 private:
  const Profile& profile_;
  Stacks stacks_;
};

}  // namespace hpctrace::analysis
