#include "collector/summary/summariser.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "collector/sinks/notes.hpp"
#include "collector/summary/saved_totals.hpp"
#include "core/job/checkpoint.hpp"

namespace hpctrace::summary {
namespace {

// A checkpoint holds all that is not folded, so that must stay small.
constexpr std::chrono::milliseconds round_interval{500};

class RelaySink final : public Sink {
 public:
  explicit RelaySink(RelayLink* relay) : relay_(relay) {}

  bool try_start() override {
    if (relay_ != nullptr) relay_->check();
    return relay_ == nullptr || relay_->session_url().has_value();
  }
  void send(std::string_view /*packet*/) override { throw std::logic_error("a summary keeps no packets"); }
  std::size_t confirm_stored() override {
    if (relay_ != nullptr) relay_->check();
    return 0;
  }

 private:
  RelayLink* relay_;
};

void take_full_packets(RingReader& reader, std::deque<std::string_view>& held) {
  while (reader.has_packet()) held.push_back(reader.take());
}

}  // namespace

PacketStore open_store(const NodeFolder& node, RelayLink* relay) {
  return {node, [relay] { return std::make_unique<RelaySink>(relay); }, relay};
}

Summariser::Summariser(const ShmFolder& shm, NodeFolder node, PacketStore& store)
    : shm_(shm), node_(std::move(node)), store_(store), clock_(shm.control().clock) {
  try_open(node_.summary_mark(), O_WRONLY | O_CREAT);
  if (shm.control().collectors_started > 1) tell(node_, "the collector died, and a new one has taken over.");
}

void Summariser::offer(Ring ring, RingReader& reader, bool has_process_ended) {
  const auto [entry, is_new] = processes_.try_emplace(reader.process());
  auto& [id, process] = *entry;
  process.is_offered = true;
  process.has_ended = has_process_ended;
  if (is_new) {
    process.rank = ring.first_stream().rank;
    process.fold = take_over(id);
    save(id, process);
  }
  if (!reader.is_drained() && std::ranges::find(process.sources, &reader, &Source::reader) == process.sources.end())
    process.sources.push_back({ring, &reader});
}

bool Summariser::fold() {
  bool has_released = false;
  for (auto& [id, process] : processes_) {
    if (!process.sources.empty()) has_released |= fold(id, process);
    std::erase_if(process.sources, [](const Source& source) { return source.reader->is_drained(); });
    // Not before its rings are gone: a collector that takes over would fold them anew.
    if (!std::exchange(process.is_offered, false) && !process.fold && std::exchange(process.is_in_shm, false))
      unlink(shm_.totals_file(id).c_str());
  }
  return has_released;
}

bool Summariser::fold(std::uint64_t id, Process& process) {
  // The newest full packet of the busiest ring is left for later.
  Cuts cuts;
  bool is_urgent = false;
  bool has_closed_ring = false;
  for (Source& source : process.sources) {
    take_full_packets(*source.reader, source.held);
    has_closed_ring |= source.reader->is_closed();
    const std::size_t newest = source.reader->is_closed() ? 3 : 1;  // The others were the open one, and its end.
    const bool is_half_full = source.reader->is_half_full();
    const std::uint32_t stream = source.reader->stream();
    if (source.held.size() <= newest || (stream == definitions_thread && !is_half_full)) continue;
    Ticks& its_cut = is_sample_stream(stream) ? cuts.samples : cuts.events;
    its_cut = std::max(its_cut, Packet{source.held[source.held.size() - newest]}.header().first_ticks);
    is_urgent |= is_half_full;
  }
  if (process.has_ended || !process.fold) {
    store_for_good(id, process, cuts);
    return true;
  }
  if (has_closed_ring) cuts.events = read_ticks(clock_);
  const Clock::time_point now = Clock::now();
  if (!is_urgent && (now < process.next_round || std::max(cuts.events, cuts.samples) == Ticks{})) return false;
  process.next_round = now + round_interval;
  // A stray write into a ring must not hold its thread up for ever.
  return fold_until(id, process, cuts) > 0 || (is_urgent && fold_until(id, process, {never}) > 0);
}

// Returns how many packets it has released.
std::size_t Summariser::fold_until(std::uint64_t id, Process& process, Cuts cuts) {
  // Definitions are looked at last, so that they cover all that the others hold.
  std::ranges::stable_sort(process.sources, {},
                           [](const Source& source) { return source.reader->stream() == definitions_thread; });
  std::deque<std::string> copies;
  std::vector<Packet> packets;
  std::vector<std::size_t> first_of_source;
  for (Source& source : process.sources) {
    // In this order: the copied packet may have been filled meanwhile, and is then among the full ones.
    if (!source.reader->is_closed()) copies.push_back(snapshot(source.ring, clock_, Depth::open_packets));
    take_full_packets(*source.reader, source.held);
    first_of_source.push_back(packets.size());
    for (const std::string_view packet : source.held) packets.push_back({packet});
    if (source.reader->is_closed()) continue;
    for (const std::string_view packet : packets_in(copies.back())) packets.push_back({packet});
    if (!copies.back().empty()) packets.back().is_open = true;
  }
  if (process.has_ended) hold_back_last_polls(packets);
  process.fold->add(packets, cuts.events);
  if (cuts.samples > cuts.events) process.fold->add_samples(packets, cuts.samples);
  save(id, process);

  std::size_t released = 0;
  for (auto first = first_of_source.begin(); Source & source : process.sources) {
    for (std::size_t at = *first++; !source.held.empty() && packets[at].is_read; ++at, ++released) {
      source.held.pop_front();
      source.reader->release();
    }
  }
  return released;
}

void Summariser::store_for_good(std::uint64_t id, Process& process, Cuts cuts) {
  if (process.fold) {
    fold_until(id, process, cuts);
    // Only the rest tells how it has ended.
    auto whole = std::make_unique<Fold>(process.fold->save());
    std::vector<Packet> rest;
    for (const Source& source : process.sources) {
      for (const std::string_view packet : source.held) rest.push_back({packet});
    }
    whole->add(rest, never);
    const bool needs_rest = !whole->totals.has_ended_normally();
    if (!needs_rest) process.fold = std::move(whole);
    store_.put_aside(save(id, process));
    process.fold.reset();
    if (!needs_rest) return release_all(process);
  }
  for (const Source& source : process.sources) {
    for (const std::string_view packet : source.held) store_.put_aside(packet);
  }
  release_all(process);
}

void Summariser::release_all(Process& process) {
  for (Source& source : process.sources) {
    for (; !source.held.empty(); source.held.pop_front()) source.reader->release();
  }
}

// If neither place has room, a kill costs what is folded from now on, and the reader counts that as lost.
std::string Summariser::save(std::uint64_t id, const Process& process) {
  std::string packets = as_packets(process.fold->save(), id, process.rank, sample_clock(clock_));
  if (!replace_file(shm_.totals_file(id), packets)) replace_file(spare_file(id), packets);
  return packets;
}

std::unique_ptr<Fold> Summariser::take_over(std::uint64_t id) const {
  std::string bytes;
  if (shm_.control().collectors_started > 1)
    bytes = read_file(shm_.totals_file(id)).value_or("") + read_file(spare_file(id)).value_or("");
  std::vector<std::string_view> packets;
  for (std::string_view left = bytes; starts_with_intact_packet(left); left.remove_prefix(packets.back().size()))
    packets.push_back(left.substr(0, Packet{left}.header().size));
  try {
    if (const auto saved = latest_saving(packets)) return std::make_unique<Fold>(*saved);
  } catch (const Error& error) {
    tell(node_, std::string("the totals that the last collector saved cannot be read, as ") + error.what() + ".");
  }
  return std::make_unique<Fold>();
}

fs::path Summariser::spare_file(std::uint64_t id) const { return node_.path() / shm_.totals_file(id).filename(); }

}  // namespace hpctrace::summary
