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

  const ProcessStreams& streams;
  TypeTable types;
  int rank = 0;
  int status = 0;  // As wait() gives it, if that is known.
  std::optional<ClockSample> started;
  std::int64_t started_wall_time = 0;
  std::uint32_t threads_opened = 0;  // A kill may fall between numbering a thread and opening its stream.
  std::uint32_t threads = 0;         // One more than the highest number.
};

}  // namespace hpctrace::raw
