#include "pmpi/polls.hpp"

#include "pmpi/open_records.hpp"

namespace hpctrace::pmpi {

constinit bool folds_polls = false;

namespace {

// Where the first fields of a failed_polls record lie.
constexpr std::size_t count_offset = record_header_size;
constexpr std::size_t busy_offset = count_offset + 8;
constexpr std::size_t span_offset = busy_offset + 8;
constexpr std::size_t varied_offset = span_offset + 8;

struct Run {
  struct Entry {
    const char* function;
    Site site;
    std::uint64_t target;
    Ticks start;
    char* record;
  };

  StreamMark mark;
  std::size_t size = 0;
  std::array<Entry, 32> entries{};
};

std::uint64_t digest(const Polled& polled) {
  return static_cast<std::uint64_t>(polled.comm) + (bits_of(polled.source) << 32) + bits_of(polled.tag) * 0x9e37'79b9 +
         (polled.requests.empty() ? 0 : polled.requests.front());
}

}  // namespace

bool is_polling(const Call& call) noexcept {
  const Run* run = PerThread<Run>::existing();
  return run != nullptr && run->mark.is_at_end(call.thread());
}

void add_failed_poll(const Call& call, Ticks start, const char* function, const Polled& polled) noexcept {
  Run& run = PerThread<Run>::get();
  ThreadRecorder& thread = call.thread();
  const std::uint64_t busy = std::max(call.time(), start) - start;
  if (!run.mark.is_at_end(thread)) run.size = 0;
  for (const Run::Entry& entry : std::span(run.entries).first(run.size)) {
    if (entry.site != call.path() || entry.function != function) continue;
    add_to(entry.record + count_offset, 1);
    add_to(entry.record + busy_offset, busy);
    store(entry.record + span_offset, std::max(call.time(), entry.start) - entry.start);
    if (entry.target != digest(polled)) entry.record[varied_offset] = 1;
    return;
  }

  char* record = thread.add<Layout::literal>(start, failed_polls, 1, Duration{busy}, Duration{busy}, 0, polled.comm,
                                             polled.source, polled.tag, call.path(), function, polled.requests);
  if (!run.mark.is_in_open_packet(thread) || run.size == run.entries.size()) run.size = 0;
  run.entries.at(run.size++) = {function, call.path(), digest(polled), thread.last_time(), record};
  run.mark.set(thread);
}

}  // namespace hpctrace::pmpi
