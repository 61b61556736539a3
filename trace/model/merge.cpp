#include "trace/model/merge.hpp"

namespace hpctrace::trace {

void Merge::add(std::unique_ptr<EventSource> source) {
  if (source->next_time() == never) return;
  heap_.push_back({source->next_time(), sources_.size()});
  std::ranges::push_heap(heap_, std::greater{});
  sources_.push_back(std::move(source));
}

void Merge::read_until(Time limit, EventSink& sink) {
  for (bool first = true; !heap_.empty() && (first || next_time() < limit); first = false) {
    std::ranges::pop_heap(heap_, std::greater{});
    Entry& earliest = heap_.back();
    const Time turn = heap_.size() > 1 ? std::min(heap_.front().time, never - slack_) + slack_ : never;
    std::unique_ptr<EventSource>& source = sources_[earliest.source];
    source->read_until(std::min(limit, turn), sink);
    earliest.time = source->next_time();
    if (earliest.time != never) {
      std::ranges::push_heap(heap_, std::greater{});
    } else {
      source.reset();
      heap_.pop_back();
    }
  }
}

}  // namespace hpctrace::trace
