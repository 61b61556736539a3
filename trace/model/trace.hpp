// A trace, in whichever form it is stored.
#pragma once

#include "core/support/file.hpp"
#include "trace/model/catalog.hpp"
#include "trace/model/integrity.hpp"

namespace hpctrace::trace {

class Trace {
 public:
  virtual ~Trace() = default;

  // Before reading: only these times matter. A trace with an index then skips what it can, but still gives all
  // definitions and the slices that are open at `from`. Events outside may come all the same. True if it will skip.
  virtual bool narrow(Time /*from*/, Time /*to*/) { return false; }

  // Gives all events, once. Each rank's come in time order, and the ranks stay roughly level with each other.
  virtual Integrity read(EventSink& sink) = 0;

  // How much there is to read of each rank, with neighbours together. Empty if the trace can only be read whole.
  [[nodiscard]] virtual std::vector<std::pair<int, std::uint64_t>> rank_sizes() const { return {}; }
  // Gives the events of these ranks, which may be hundreds of events apart, and tells what was found among them.
  // Several threads may each read their own.
  virtual Integrity read_ranks(const std::vector<int>& /*ranks*/, EventSink& sink) { return read(sink); }
  // What is known before reading. With what all parts found, it is the whole integrity.
  [[nodiscard]] virtual Integrity known_integrity() const { return {}; }

  // Whether `read_window` works.
  [[nodiscard]] virtual bool can_seek() const { return false; }
  // One rank's events from `from` to just before `to`, and perhaps a packet's worth on either side, without the
  // definitions or slices from before. Several threads may call it at once.
  virtual void read_window(int /*rank*/, Time /*from*/, Time /*to*/, EventSink& /*sink*/) const {}

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }

 protected:
  // Small enough that few messages wait for their other half.
  static constexpr Time rank_slack = std::chrono::microseconds(200);

  // In events, for `read_ranks`. With many ranks, each one's turn begins with nothing in the processor's caches.
  static constexpr std::size_t long_turn = 512;

  Catalog catalog_;
};

// The refusal of a trace that a later hpctrace wrote.
Error newer_format(const fs::path& path, std::uint64_t version, std::uint64_t newest_known);

}  // namespace hpctrace::trace
