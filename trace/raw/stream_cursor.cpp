#include "trace/raw/stream_cursor.hpp"

#include <fmt/format.h>

#include "core/ring/ring.hpp"

namespace hpctrace::raw {

using trace::Time;

StreamCursor::StreamCursor(ProcessReading& process, const Stream& stream, std::uint32_t thread)
    : process_(process),
      types_(process.definitions.types),
      thread_(process.assembler.thread(thread)),
      next_packet_(stream.begin()),
      end_(stream.end()),
      is_definitions_(stream.begin()->second.header().stream.thread == definitions_thread),
      is_samples_(is_sample_stream(stream.begin()->second.header().stream.thread)),
      polling_enter_(types_.find(pmpi::polling_enter)),
      polling_exit_(types_.find(pmpi::polling_exit)) {
  if (!is_definitions_ && process.last_packets != 0 && stream.size() > process.last_packets) {
    next_packet_ = std::prev(end_, static_cast<std::ptrdiff_t>(process.last_packets));
    starts_late_ = true;
  }
  advance();
}

void StreamCursor::read_until(Time limit, trace::EventSink& sink) {
  do {
    if (marks_.empty()) [[likely]] {
      process_.assembler.add(thread_, *type_, time_, values_, sink);
      const Time last = time_;
      advance();
      if (thread_.open_ended != 0 && !is_samples_) [[unlikely]]
        hide_late_end(last);
    } else {
      static constexpr std::array<std::string_view, max_variable_fields> blanks{};
      const Mark& mark = marks_.front();
      const Scalars scalars{mark.count};
      process_.assembler.add(thread_, *mark.type, mark.time, {scalars.data(), blanks.data()}, sink);
      marks_.pop_front();
    }
  } while (next_time() < limit);
}

void StreamCursor::advance() {
  const bool decoded = decoder_.next(types_);
  const trace::Type* type = types_(decoder_.id());
  if (!decoded || polling_until_ || type->has_duration || decoder_.id() == core::schema.id) [[unlikely]]
    return advance_slowly(decoded);
  ++events_seen_;
  type_ = type;
  time_ = std::max(time_, process_.clock.time(decoder_.ticks()));
  values_ = decoder_.values();
}

void StreamCursor::advance_slowly(bool decoded) {
  for (; !decoded || decoder_.id() == core::schema.id; decoded = decoder_.next(types_)) {
    if (decoded) {
      ++events_seen_;
    } else if (!open_next_packet()) {
      end_polling();
      process_.integrity.end = std::max(process_.integrity.end, time_);
      time_ = trace::never;
      return;
    }
  }
  ++events_seen_;
  type_ = types_(decoder_.id());
  if (!type_->is(pmpi::failed_polls)) end_polling();
  time_ = std::max(time_, process_.clock.time(decoder_.ticks()));
  values_ = decoder_.values();
  convert_durations();
  if (!type_->is(pmpi::failed_polls)) return;

  if (!polling_until_) mark(polling_enter_, time_);
  const Time until = time_ + values_.as<pmpi::failed_polls>().span;
  polling_until_ = std::max(polling_until_.value_or(until), until);
}

bool StreamCursor::open_next_packet() {
  if (!decoder_.at_end()) report_damage("has a record that cannot be read");
  decoder_.continue_with({});
  if (packet_ != nullptr) {
    process_.bytes_read.fetch_add(packet_->size(), std::memory_order_relaxed);
    packet_->forget();
  }
  if (next_packet_ == end_) {
    if (!has_ended_ && !process_.integrity.is_running)
      report_damage("lacks its end, so its last events may be missing");
    return false;
  }
  const bool is_first = packet_ == nullptr;
  packet_ = &(next_packet_++)->second;
  const PacketHeader header = packet_->header();
  has_ended_ = (header.flags & PacketHeader::ends_stream) != 0;
  process_.integrity.end =
      std::max(process_.integrity.end, process_.clock.time(std::min(header.sealed_at.ticks, process_.last_seen)));
  if (header.first_event > events_seen_) {
    const bool was_overwritten = is_first && (starts_late_ || (header.flags & PacketHeader::flight_recorder) != 0);
    if (was_overwritten && is_samples_) {
      process_.integrity.notes.emplace(trace::overwritten_note);
    } else if (was_overwritten) {
      mark(types_(core::overwritten.id), Time{}, header.first_event);
      time_ = process_.clock.time(header.first_ticks);
      // The thread's first stream covers the time of those that its signal handlers wrote.
      if (thread_of_stream(header.stream.thread) == header.stream.thread) {
        mark(types_(core::lost_enter.id), Time{}, header.first_event);
        mark(types_(core::lost_exit.id), time_);
      }
    } else {
      mark_gap(header.first_event - events_seen_, header);
    }
  }
  events_seen_ = header.first_event;
  decoder_.start_packet(packet_->records(), header.first_ticks);
  return true;
}

void StreamCursor::mark_gap(std::uint64_t events, const PacketHeader& next) {
  process_.integrity.lost[{process_.definitions.rank, is_definitions_ ? -1 : static_cast<int>(thread_.number)}] +=
      events;
  if (is_definitions_) return report_damage("is incomplete");
  if (is_samples_) return;  // The thread's slices and messages are known all the same.
  end_polling();
  mark(types_(core::lost_enter.id), time_, events);
  time_ = std::max(time_, process_.clock.time(next.first_ticks));
  mark(types_(core::lost_exit.id), time_);
}

// A gap takes the place of the barrier's last stretch.
void StreamCursor::hide_late_end(Time since) {
  const bool has_ended = time_ == trace::never;
  // It may yet run tasks. Its own exit is left out where the next region follows at once.
  const bool has_left = has_ended || type_->is(omp::barrier_exit, omp::implicit_task_enter, omp::team_enter,
                                               omp::thread_place, omp::thread_end);
  if (!has_left || !marks_.empty() || thread_.slices.depth() != thread_.open_ended) return;
  mark(types_(core::lost_enter.id), since);
  if (!has_ended) mark(types_(core::lost_exit.id), time_);
}

void StreamCursor::convert_durations() {
  if (!type_->has_duration) return;
  std::copy_n(values_.scalars, converted_.size(), converted_.begin());
  for (const Field& field : type_->fields) {
    if (field.kind != FieldKind::duration) continue;
    converted_.at(field.slot) = static_cast<std::uint64_t>(process_.clock.span(converted_.at(field.slot)).count());
  }
  values_.scalars = converted_.data();
}

void StreamCursor::end_polling() {
  if (!polling_until_) return;
  time_ = std::min(*polling_until_, 4 * NodeClock::longest);
  polling_until_.reset();
  mark(polling_exit_, time_);
}

void StreamCursor::mark(const trace::Type* type, Time time, std::uint64_t count) {
  if (type != nullptr) marks_.push_back({type, time, count});
}

void StreamCursor::report_damage(std::string_view what) {
  const std::string stream = is_definitions_ ? "the stream of definitions"
                             : is_samples_   ? fmt::format("the stream of samples of thread {}", thread_.number)
                                             : fmt::format("thread {}", thread_.number);
  process_.integrity.damage.insert(fmt::format("{} of rank {} {}", stream, process_.definitions.rank, what));
}

}  // namespace hpctrace::raw
