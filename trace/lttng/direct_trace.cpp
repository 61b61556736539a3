#include "trace/lttng/direct_trace.hpp"

#include "trace/lttng/babeltrace_graph.hpp"
#include "trace/lttng/event_class.hpp"
#include "trace/symbols/assembler.hpp"

namespace hpctrace::direct {
namespace {

class Importer {
 public:
  Importer(trace::Catalog& catalog, trace::EventSink& sink)
      : catalog_(catalog), sink_(sink), unknown_past_(catalog.add_type(core::overwritten)) {
    integrity_.transport = "direct";
  }

  void add(const bt_message* message) {
    switch (bt_message_get_type(message)) {
      case BT_MESSAGE_TYPE_STREAM_BEGINNING:
        return learn_classes(bt_message_stream_beginning_borrow_stream_const(message));
      case BT_MESSAGE_TYPE_EVENT: return add_event(message);
      case BT_MESSAGE_TYPE_DISCARDED_EVENTS: {
        std::uint64_t count = 1;
        bt_message_discarded_events_get_count(message, &count);
        integrity_.lost[{-1, -1}] += count;
        return doubt_all_ranks();
      }
      case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
        integrity_.damage.emplace("LTTng discarded whole packets");
        return doubt_all_ranks();
      default: return;
    }
  }

  [[nodiscard]] const trace::Integrity& integrity() const { return integrity_; }

 private:
  // All at once, so that the assembler can end a slice whose own end never comes.
  void learn_classes(const bt_stream* stream) {
    const bt_stream_class* stream_class = bt_stream_borrow_class_const(stream);
    for (std::uint64_t i = 0; i < bt_stream_class_get_event_class_count(stream_class); ++i) {
      const bt_event_class* event_class = bt_stream_class_borrow_event_class_by_index_const(stream_class, i);
      const trace::Type* type = classes_.try_emplace(event_class, event_class, catalog_).first->second.type();
      if (type != nullptr && type->is(core::process_start)) expects_starts_ = true;
    }
  }

  void add_event(const bt_message* message) {
    const bt_event* event = bt_message_event_borrow_event_const(message);
    EventClass& event_class = classes_.at(bt_event_borrow_class_const(event));
    if (event_class.type() == nullptr) return;
    std::int64_t time = 0;
    bt_clock_snapshot_get_ns_from_origin(bt_message_event_borrow_default_clock_snapshot_const(message), &time);
    if (ranks_.empty()) integrity_.origin = time;
    integrity_.end = trace::Time(time - integrity_.origin);

    const auto [rank, thread, values] = event_class.decode(event);
    const bool starts = event_class.type()->is(core::process_start);
    if (starts && !started_.insert(rank).second) {
      integrity_.notes.emplace("the LTTng session holds more than one run, and they are added together.");
      ranks_.erase(rank);
    }
    const auto [entry, is_new] = ranks_.try_emplace(rank, catalog_, symbolizer_, rank, integrity_);
    if (is_new && (has_lost_ || (expects_starts_ && !starts))) doubt(rank);
    entry->second.add(entry->second.thread(thread), *event_class.type(), integrity_.end, values, sink_);
  }

  // Nothing says whose events are missing, so the order of every rank's messages is in doubt.
  void doubt_all_ranks() {
    if (std::exchange(has_lost_, true)) return;
    for (const auto& [rank, assembler] : ranks_) doubt(rank);
  }

  void doubt(int rank) {
    const Scalars zeros{};
    sink_.add({.type = &unknown_past_,
               .time = integrity_.end,
               .rank = rank,
               .label = {},
               .context = {},
               .values = {zeros.data(), nullptr}});
  }

  trace::Catalog& catalog_;
  trace::EventSink& sink_;
  const trace::Type& unknown_past_;
  trace::Integrity integrity_;
  Symbolizer symbolizer_;
  std::unordered_map<const bt_event_class*, EventClass> classes_;
  std::map<int, trace::Assembler> ranks_;
  std::set<int> started_;
  bool expects_starts_ = false;
  bool has_lost_ = false;
};

}  // namespace

trace::Integrity DirectTrace::read(trace::EventSink& sink) {
  Importer importer(catalog_, sink);
  read_messages(folders_, [&](const bt_message* message) { importer.add(message); });
  return importer.integrity();
}

}  // namespace hpctrace::direct
