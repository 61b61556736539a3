// OTF2's records for messages and collectives, written inside the calls that post and complete them.
#pragma once

#include "output/export/otf2/definitions.hpp"
#include "trace/matching/operation.hpp"

namespace hpctrace::output::exports::otf2 {

using trace::Operation;

// OTF2's readers pair the ends of messages and collectives by their order. One end whose other lies before the
// window would shift all later pairs, so a first reading finds those, to leave them out.
class LooseEnds final : public trace::TrafficListener {
 public:
  explicit LooseEnds(Time window_begin) : window_begin_(window_begin) {}

  void on_message(const Operation& send, const Operation& receive, bool is_ordered) override;
  void on_collective(std::span<const trace::OperationPtr> parts) override;

  [[nodiscard]] bool contains(const Operation& operation) const { return ends_.contains(key_of(operation)); }

 private:
  using Key = std::tuple<ThreadId, Time, Operation::Kind, int, int>;
  static Key key_of(const Operation& operation);
  void add(std::span<const Operation* const> parts);

  Time window_begin_;
  std::set<Key> ends_;
};

// The Traffic that it listens to must take each event before the slice's end is written.
class MpiRecords final : public trace::TrafficListener {
 public:
  MpiRecords(Archive& archive, Definitions& definitions, const LooseEnds& loose, analysis::Selection selection)
      : archive_(archive), definitions_(definitions), loose_(loose), selection_(std::move(selection)) {}

  void on_request(const trace::OperationPtr& posted) override;
  void on_operation(const Operation& operation) override;

 private:
  struct Request {
    trace::OperationPtr posted;  // Held, so that no other operation gets its address.
    std::uint64_t id;
  };

  std::optional<std::uint64_t> take_request(const Operation& operation);
  void write_blocking(const Operation& operation, Location& location, Time time);
  void write_completion(const Operation& operation, std::uint64_t request, Location& location, Time time);

  [[nodiscard]] bool is_shown(const Operation& operation) const;
  OTF2_CommRef comm_of(const Operation& operation);
  std::uint32_t peer_of(const Operation& operation);

  Archive& archive_;
  Definitions& definitions_;
  const LooseEnds& loose_;
  analysis::Selection selection_;
  std::unordered_map<const Operation*, Request> requests_;
  std::uint64_t last_request_ = 0;
  std::map<const trace::Group*, std::unordered_map<int, std::uint32_t>> places_;
};

}  // namespace hpctrace::output::exports::otf2
