#include "trace/raw/process_definitions.hpp"

#include "core/ring/ring.hpp"
#include "core/support/text.hpp"

namespace hpctrace::raw {

TypeTable::TypeTable(trace::Catalog& catalog) : catalog_(catalog) {
  add_schema_text(schema_line(core::schema) + "\n");
  add_schema_text(schema_text(core::provider, core::events));
}

void TypeTable::add_schema_text(std::string_view text) {
  unfinished_line_ += text;
  const std::size_t whole = unfinished_line_.rfind('\n') + 1;
  for (const std::string_view line : split(std::string_view(unfinished_line_).substr(0, whole), "\n")) {
    const auto id = parse_number<EventId>(line.substr(0, line.find(' ')));
    try {
      if (!id || *id >= event_id_limit) continue;
      const trace::Type& type = catalog_.add_type(line);
      types_.resize(std::max<std::size_t>(types_.size(), *id + 1U));
      types_[*id] = &type;
    } catch (const Error&) {
      // The rest of this line was in a lost packet. Its events then count as lost.
      continue;
    }
  }
  unfinished_line_.erase(0, whole);
}

const trace::Type* TypeTable::find(const Declaration& event) const {
  const auto found =
      std::ranges::find_if(types_, [&](const trace::Type* type) { return type != nullptr && type->is(event); });
  return found == types_.end() ? nullptr : *found;
}

ProcessDefinitions::ProcessDefinitions(const ProcessStreams& process, trace::Catalog& catalog)
    : streams(process), types(catalog) {
  for (const auto& [thread, stream] : streams) {
    const PacketHeader last = stream.rbegin()->second.header();
    rank = last.stream.rank;
    if (thread == definitions_thread) {
      threads_opened = last.process_threads;
      status = static_cast<int>(last.process_status);
    }
    if (!is_unnumbered(thread) && thread != device_log)
      threads = std::max({threads, threads_opened, thread_of_stream(thread) + 1});
  }
  for_each([this](const trace::Event& event) {
    if (const auto schema = event.get_if<core::schema>()) types.add_schema_text(schema->text);
    // MPI's own word holds for the events before MPI_Init too.
    if (const auto world = event.get_if<core::world>()) rank = world->world_rank;
    if (const auto start = event.get_if<core::process_start>()) {
      started = {Ticks{start->ticks}, start->monotonic_time};
      started_wall_time = std::max<std::int64_t>(start->wall_time, 0);
    }
    if (const auto late = event.get_if<sampling::numbered>(); late && late->thread < unnumbered) {
      late_numbers_[late->stream % unnumbered] = late->thread;
      threads = std::max(threads, late->thread + 1);
    }
  });
  for (const auto& [thread, stream] : streams) {
    if (is_unnumbered(thread) && late_numbers_.try_emplace(thread % unnumbered, threads).second) ++threads;
  }
  rank = std::max(rank, 0);
}

std::uint32_t ProcessDefinitions::thread_of(std::uint32_t stream) const {
  if (stream == definitions_thread) return 0;
  return is_unnumbered(stream) ? late_numbers_.at(stream % unnumbered) : thread_of_stream(stream);
}

void ProcessDefinitions::for_each(const std::function<void(const trace::Event&)>& visit) const {
  const auto stream = streams.find(definitions_thread);
  if (stream == streams.end()) return;
  RecordDecoder decoder;
  for (const auto& [sequence, packet] : stream->second) {
    decoder.start_packet(packet.records(), {});
    while (decoder.next(types)) {
      trace::Event event;
      event.type = types(decoder.id());
      event.values = decoder.values();
      visit(event);
    }
  }
}

}  // namespace hpctrace::raw
