#include "collector/summary/fold.hpp"

#include <deque>

#include "core/ring/ring.hpp"

namespace hpctrace::summary {
namespace {

constexpr std::uint32_t totals_version = 1;
constexpr std::size_t most_ended_threads = 64;

}  // namespace

Fold::Fold(std::string_view saved) {
  ArchiveReader reader(saved);
  if (reader.take<std::uint32_t>() != totals_version) throw Error("a later hpctrace wrote it");
  reader.get(totals);
  if (!reader.at_end() || !totals.is_sound()) throw Error("its parts do not fit together");
  totals.definitions.for_each([this](EventId id, Ticks /*time*/, Values values) {
    if (id == core::schema.id) forms.add_schema_text(values.as<core::schema>().text);
  });
  for (RowId id = 1; id < totals.rows.size(); ++id) row_ids_[totals.rows[id].key()] = id;
}

std::string Fold::save() const { return archived(totals_version, totals); }

// A reader decodes one record ahead, so the schema must be known before its time.
Streams Fold::prepare(std::span<Packet> packets) {
  for (Packet& packet : packets) {
    const PacketHeader header = packet.header();
    totals.sealed = std::max(totals.sealed, {header.sealed_at.ticks, header.sealed_at.monotonic});
    packet.is_read = totals.has_ended(header.stream.thread);
  }
  Streams streams = by_stream(packets);
  std::erase_if(streams, [this](const auto& entry) { return totals.has_ended(entry.first); });
  if (!streams.contains(definitions_thread)) return streams;
  StreamReader reader(forms, streams[definitions_thread], totals.schema_events);
  for (; reader.time() != never; reader.advance()) {
    if (!reader.form().is(core::schema)) continue;
    forms.add_schema_text(reader.values().as<core::schema>().text);
    totals.definitions.add(reader.form(), reader.time(), reader.values());
  }
  totals.schema_events = reader.position;
  for (Packet* packet : streams[definitions_thread]) packet->is_read = false;
  return streams;
}

void Fold::add(std::span<Packet> packets, Ticks cut) {
  const Streams streams = prepare(packets);
  std::deque<Cursor> cursors;
  std::vector<Cursor*> heap;
  for (const auto& [stream, its_packets] : streams)
    heap.push_back(&cursors.emplace_back(stream, forms, its_packets, totals.streams[stream]));
  // Definitions have the highest number, and come first among events of the same time.
  const auto is_later = [](const Cursor* one, const Cursor* other) {
    return std::pair(one->reader.time(), ~one->stream) > std::pair(other->reader.time(), ~other->stream);
  };
  std::ranges::make_heap(heap, is_later);
  while (!heap.empty() && heap.front()->reader.time() < cut) {
    std::ranges::pop_heap(heap, is_later);
    Cursor& next = *heap.back();
    Course& course = totals.course;
    if (course.origin == Ticks{}) course.origin = totals.visible_since = next.reader.time();
    while (course.next_time() <= next.reader.time()) add_point();
    read(next, std::min({cut, course.next_time(), heap.size() > 1 ? heap.front()->reader.time() : never}));
    std::ranges::push_heap(heap, is_later);
  }
  for (const Cursor& cursor : cursors) end_round(cursor.stream, cursor.reader);
  merge_ended_threads();
}

// A sample means what the events before it say, so a copy folds both.
void Fold::add_samples(std::span<Packet> packets, Ticks cut) {
  Fold ahead(save());
  std::vector<Packet> copies(packets.begin(), packets.end());
  ahead.add(copies, cut);
  Totals& later = ahead.totals;
  for (const auto& [stream, its_packets] : by_stream(packets)) {
    if (!is_sample_stream(stream) || totals.has_ended(stream)) continue;
    const PacketHeader last = its_packets.back()->header();
    const std::uint64_t position = later.has_ended(stream) ? last.first_event + last.events : later.streams[stream];
    totals.events += position - std::exchange(totals.streams[stream], position);
    for (Packet* packet : its_packets)
      packet->is_read = copies[static_cast<std::size_t>(packet - packets.data())].is_read;
    if (later.has_ended(stream)) totals.end_stream(stream);
  }
  for (auto& [number, thread] : totals.threads) thread.use = {};
  for (auto& [number, thread] : later.threads) totals.threads[number].use = std::move(thread.use);
  totals.samples = std::move(later.samples);
  totals.course = std::move(later.course);
  totals.usage = later.usage;
  totals.resident_bytes = later.resident_bytes;
}

void Fold::add_point() {
  totals.course.add(totals.sums_at(totals.course.next_time()));
  totals.usage.resident_bytes = totals.resident_bytes;
}

void Fold::add_event(Cursor& cursor) {
  const Form& form = cursor.reader.form();
  const Values values = cursor.reader.values();
  Ticks time = cursor.reader.time();
  const bool is_gap = form.is(core::lost_enter);
  if (cursor.stream == definitions_thread || cursor.stream == device_log || is_sample_stream(cursor.stream)) {
    if (is_gap) return lose(cursor.stream, nullptr, time, values.scalars[0]);
    if (cursor.stream == device_log) return add_device_work(form, values);
    return cursor.stream == definitions_thread ? define(form, time, values) : add_sample(cursor.stream, form, values);
  }
  const std::uint32_t number = thread_of_stream(cursor.stream);
  if (cursor.thread == nullptr) cursor.thread = &totals.threads[number];
  Thread& thread = *cursor.thread;
  if (!thread.is_seen) start_thread(thread, time);
  time = std::max(time, thread.last);
  if (is_gap) return lose(cursor.stream, &thread, time, values.scalars[0]);
  if (form.is_mpi() || form.is_openmp() || form.is_named()) thread.is_of_program = true;
  if (form.shape == Shape::enter) return enter(number, thread, form, time, values);
  if (form.shape == Shape::exit) return leave(thread, form, time, values.scalars);
  add_instant(cursor, form, time);
}

void Fold::end_round(std::uint32_t stream, const StreamReader& reader) {
  std::uint64_t& folded = totals.streams[stream];
  totals.events += reader.position - std::exchange(folded, reader.position);
  if (reader.has_broken_record) totals.has_broken_records = true;
  if (!reader.end) return;
  if (stream == definitions_thread) {
    totals.threads_opened = reader.end->process_threads;
    totals.status = reader.end->process_status;
  }
  if (const auto silent = totals.threads.find(thread_of_stream(stream));
      silent != totals.threads.end() && !silent->second.is_seen)
    silent->second.has_stopped = true;
  totals.end_stream(stream);
}

// Some programs start threads in every step.
void Fold::merge_ended_threads() {
  std::size_t ended = 0;
  std::vector<Thread> merged;
  std::erase_if(totals.threads, [&](auto& entry) {
    const auto& [number, thread] = entry;
    if (!thread.has_stopped || number == 0 || number == Totals::merged_threads || ++ended <= most_ended_threads)
      return false;
    merged.push_back(thread);
    return true;
  });
  for (const Thread& thread : merged) {
    Thread& all = totals.threads[Totals::merged_threads];
    all.use += thread.use;
    all.has_stopped = true;
    if (!thread.is_seen || (thread.is_from_mpi && !thread.is_of_program)) continue;
    all.is_seen = all.is_of_program = true;
    all.born = all.merged++ == 0 ? thread.born : std::min(all.born, thread.born);
    all.last = std::max(all.last, thread.last);
    all.most_work = std::max(all.most_work, thread.parts[index_of(Part::work)]);
    std::ranges::transform(all.parts, thread.parts, all.parts.begin(), std::plus{});
  }
}

void Fold::finish(Ticks end) {
  if (totals.ended != Ticks{}) end = totals.ended;
  for (const auto& [number, thread] : totals.threads) end = std::max({end, thread.last, thread.polls.until});
  const Ticks last_call = totals.threads[0].last;
  for (auto& [number, thread] : totals.threads) {
    if (!thread.is_seen || thread.has_stopped) continue;
    thread.has_busy_parent = last_call > thread.born;
    end_slices(thread, 0, end);
    thread.advance(end);
  }
  totals.cut = end;
  totals.traffic.add_up();
}

}  // namespace hpctrace::summary
