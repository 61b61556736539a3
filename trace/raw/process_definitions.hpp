// What must be known of a process before its events can be read.
#pragma once

#include <functional>

#include "trace/model/catalog.hpp"
#include "trace/raw/packet_index.hpp"

namespace hpctrace::raw {

class TypeTable {
 public:
  // Starts with the core's own events, which include those that carry the rest of the schema.
  explicit TypeTable(trace::Catalog& catalog);

  void add_schema_text(std::string_view text);
  const trace::Type* operator()(EventId id) const { return id < types_.size() ? types_[id] : nullptr; }
  [[nodiscard]] const trace::Type* find(const Declaration& event) const;

 private:
  trace::Catalog& catalog_;
  std::vector<const trace::Type*> types_;
  std::string unfinished_line_;
};

struct ProcessDefinitions {
  ProcessDefinitions(const ProcessStreams& process, trace::Catalog& catalog);

  // Calls `visit` for each definition that can be decoded.
  void for_each(const std::function<void(const trace::Event&)>& visit) const;

  // Gives the type and scalars of every record that may differ from the last of its type. It is several times as quick
  // as reading the events. `last_packets` is 0 for all of each thread's.
  template <class Visit>
  void skim(std::size_t last_packets, const Visit& visit) const {
    RecordDecoder decoder;
    for (const auto& [thread, stream] : streams) {
      std::size_t left = stream.size();
      for (const auto& [sequence, packet] : stream) {
        if (last_packets != 0 && left-- > last_packets) continue;
        // A record may also repeat a value of another type, with which it shares its row of the History.
        std::array<EventId, History::rows> last_in_row{};
        decoder.start_packet(packet.records(), {});
        while (decoder.next(types)) {
          const EventId id = decoder.id();
          if (decoder.repeats_values() && last_in_row[id % History::rows] == id) continue;
          last_in_row[id % History::rows] = id;
          visit(*types(id), decoder.values().scalars);
        }
        packet.forget();
      }
    }
  }

  // The number of the thread that wrote this stream. Definitions count as the first one's.
  [[nodiscard]] std::uint32_t thread_of(std::uint32_t stream) const;

  const ProcessStreams& streams;
  TypeTable types;
  int rank = 0;
  int status = 0;  // As wait() gives it, if that is known.
  std::optional<ClockSample> started;
  std::int64_t started_wall_time = 0;
  std::uint32_t threads_opened = 0;  // A kill may fall between numbering a thread and opening its stream.
  std::uint32_t threads = 0;         // One more than the highest number.

 private:
  // Of the threads that were sampled before their first event, by the place of their stream among such.
  std::map<std::uint32_t, std::uint32_t> late_numbers_;
};

}  // namespace hpctrace::raw
