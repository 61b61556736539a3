#include "pmpi/unrecorded.hpp"

#include "pmpi/definitions.hpp"
#include "pmpi/open_records.hpp"

namespace hpctrace::pmpi {

constinit bool counts_messages = false;
constinit bool counts_collectives = false;

namespace {

struct Counters {
  struct Entry {
    std::uint64_t generation;
    Hex64 object;
    int peer;
    int tag;
    Traffic kind;
    char* count;
  };

  // A counter stands for calls made at its place in the stream. So all are given up once anything else is recorded,
  // or a handle may have a new meaning.
  StreamMark mark;
  std::uint64_t definitions = 0;
  std::uint64_t generation = 1;
  std::array<Entry, 128> entries{};
};

[[gnu::noinline]] void start_counter(Counters& counters, Counters::Entry& entry, Counters::Entry wanted) noexcept {
  ThreadRecorder& thread = this_thread();
  const bool continues = counters.mark.is_at_end(thread) && counters.definitions == handles_defined;
  counters.definitions = handles_defined;
  char* record = thread.add_during_pause(unrecorded, 1, wanted.kind, wanted.object, wanted.peer, wanted.tag);
  if (!continues || !counters.mark.is_in_open_packet(thread)) ++counters.generation;
  counters.mark.set(thread);
  entry = wanted;
  entry.generation = counters.generation;
  entry.count = record + record_header_size;
}

}  // namespace

void count_unrecorded(Traffic kind, Hex64 object, int peer, int tag) noexcept {
  if ((gate.paused->load(std::memory_order_relaxed) & paused_for_good) != 0) return;
  Counters& counters = PerThread<Counters>::get();
  const std::uint64_t hash =
      static_cast<std::uint64_t>(object) + bits_of(peer) * 7 + bits_of(tag) * 31 + bits_of(kind) * 67;
  Counters::Entry& entry = counters.entries[hash % counters.entries.size()];
  if (entry.generation == counters.generation && entry.object == object && entry.peer == peer && entry.tag == tag &&
      entry.kind == kind && counters.mark.is_at_end(this_thread()) &&
      counters.definitions == handles_defined.load(std::memory_order_relaxed)) {
    return add_to(entry.count, 1);
  }
  start_counter(counters, entry, {0, object, peer, tag, kind, nullptr});
}

}  // namespace hpctrace::pmpi
