#pragma once

#include "trace/model/trace.hpp"

namespace hpctrace::output::view {

// Calls `take` for one rank's events from `from` to just before `to`, and for no others.
template <class Take>
void read_exactly(const trace::Trace& trace, int rank, trace::Time from, trace::Time to, const Take& take) {
  struct Window final : trace::EventSink {
    Window(trace::Time begin, trace::Time end, const Take& taker) : from_(begin), to_(end), take_(taker) {}
    void add(const trace::Event& event) override {
      if (event.time >= from_ && event.time < to_) take_(event);
    }

   private:
    trace::Time from_;
    trace::Time to_;
    const Take& take_;
  } window(from, to, take);
  trace.read_window(rank, from, to, window);
}

}  // namespace hpctrace::output::view
