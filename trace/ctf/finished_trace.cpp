#include "trace/ctf/finished_trace.hpp"

#include <fcntl.h>

#include <algorithm>

#include "trace/ctf/metadata.hpp"
#include "trace/model/merge.hpp"

namespace hpctrace::ctf {

FinishedTrace::FinishedTrace(fs::path folder)
    : folder_(std::move(folder)),
      contents_(read_metadata(folder_ / "metadata", catalog_)),
      gap_(&catalog_.add_type(core::lost_enter)),
      gap_end_(&catalog_.add_type(core::lost_exit)) {
  for (trace::SiteId id = 0; id < catalog_.site_count(); ++id) sites_by_brief_.emplace(catalog_.site(id).brief(), id);
}

bool FinishedTrace::has_stream_files(const fs::path& folder) {
  const std::string_view mark(reinterpret_cast<const char*>(&magic), sizeof magic);
  std::error_code ignored;
  return std::ranges::any_of(fs::directory_iterator(folder, ignored), [&](const fs::directory_entry& entry) {
    return entry.path().filename().native().starts_with(stream_file_prefix) && entry.is_regular_file(ignored) &&
           Mapping(try_open(entry.path(), O_RDONLY), Mapping::Access::read).bytes().starts_with(mark);
  });
}

std::vector<std::pair<int, std::uint64_t>> FinishedTrace::rank_sizes() const {
  return {contents_.events_by_rank.begin(), contents_.events_by_rank.end()};
}

trace::Integrity FinishedTrace::read(trace::EventSink& sink) {
  trace::Integrity integrity = contents_.integrity;
  integrity.include(read_in_turns({integrity.ranks.begin(), integrity.ranks.end()}, 1, sink));
  return integrity;
}

trace::Integrity FinishedTrace::read_ranks(const std::vector<int>& ranks, trace::EventSink& sink) {
  return read_in_turns(ranks, long_turn, sink);
}

void FinishedTrace::read_window(int rank, trace::Time from, trace::Time to, trace::EventSink& sink) const {
  if (!contents_.events_by_rank.contains(rank)) return;
  trace::Integrity ignored;
  StreamReader::Shared shared = for_readers(1, ignored);
  StreamReader reader(folder_ / stream_file_name(rank), rank, shared, from);
  if (reader.next_time() < to) reader.read_until(to, sink);
}

StreamReader::Shared FinishedTrace::for_readers(std::size_t shortest_turn, trace::Integrity& found) const {
  constexpr std::size_t resident_bytes = std::size_t{16} << 20;
  StreamReader::Shared shared{.contents = contents_,
                              .shortest_turn = shortest_turn,
                              .holds_packets = contents_.events_by_rank.size() * max_packet_bytes <= resident_bytes,
                              .plans = {},
                              .sites_by_brief = sites_by_brief_,
                              .site_count = catalog_.site_count(),
                              .path_count = catalog_.paths().size(),
                              .gap = gap_,
                              .gap_end = gap_end_,
                              .integrity = found};
  for (const auto& [id, type] : contents_.types) {
    const std::size_t place = StreamReader::place_of(id);
    shared.plans.resize(std::max(shared.plans.size(), place + 1));
    shared.plans[place] = StreamReader::Plan(*type, id, contents_.widths);
  }
  return shared;
}

trace::Integrity FinishedTrace::read_in_turns(const std::vector<int>& ranks, std::size_t shortest_turn,
                                              trace::EventSink& sink) const {
  trace::Integrity found;
  StreamReader::Shared shared = for_readers(shortest_turn, found);
  trace::Merge all(rank_slack);
  for (const int rank : ranks) {
    all.add(std::make_unique<StreamReader>(folder_ / stream_file_name(rank), rank, shared));
  }
  all.read_until(trace::never, sink);
  return found;
}

}  // namespace hpctrace::ctf
