#include "trace/summary/summary.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::summary {
namespace {

constexpr std::string_view file_start = "hpctrace format ";
constexpr std::uint64_t summary_format = 6;
constexpr double longest_seconds = 1e8;

// These are spelt out, since the structs' own `members` may grow.
auto stored(auto& integrity, trace::Integrity* /*kind*/) {
  return std::tie(integrity.program, integrity.origin, integrity.events, integrity.world_size, integrity.ranks,
                  integrity.left_out_ranks, integrity.unfinished_ranks, integrity.statuses, integrity.lost,
                  integrity.damage, integrity.notes, integrity.properties, integrity.unseen);
}
auto stored(auto& node, trace::NodeTiming* /*kind*/) {
  return std::tie(node.host, node.ranks, node.source, node.offset, node.uncertainty);
}
auto stored(auto& site, SourceLine* /*kind*/) {
  return std::tie(site.function, site.file, site.line, site.is_approximate, site.owner, site.is_unnamed, site.offset);
}
auto stored(auto& frame, trace::Frame* /*kind*/) {
  return std::tie(frame.caller, frame.site, frame.place, frame.traits);
}
template <class T>
auto stored(T& value) {
  return stored(value, static_cast<std::remove_const_t<T>*>(nullptr));
}

void put_list(ArchiveWriter& writer, const auto& items) {
  writer.put(items.size());
  for (const auto& item : items) writer.put(stored(item));
}

void get_list(ArchiveReader& reader, auto& items) {
  for (auto left = reader.take<std::size_t>(); left > 0; --left) {
    auto parts = stored(items.emplace_back());
    reader.get(parts);
  }
}

trace::Time take_time(ArchiveReader& reader) {
  return std::clamp(trace::Time(reader.take<std::int64_t>()), trace::Time{}, to_time(longest_seconds));
}

bool is_rank(int rank) { return rank >= 0 && rank < trace::largest_job; }

bool is_sound(const Summary& summary) {
  const auto& [sites, paths] = summary.locations;
  const auto has_ranks = [](const auto& map) { return std::ranges::all_of(std::views::keys(map), is_rank); };
  bool is_sound = !sites.empty() && !paths.empty() && summary.begin <= summary.end && has_ranks(summary.ranks) &&
                  std::ranges::equal(summary.integrity.ranks, std::views::keys(summary.ranks));
  for (const SourceLine& site : sites) is_sound &= site.owner <= Owner::tracer;
  for (PathId path = 0; path < paths.size(); ++path)
    is_sound &= paths[path].caller < std::max(path, 1U) && paths[path].place <= path && paths[path].site < sites.size();
  for (const trace::NodeTiming& node : summary.integrity.nodes)
    is_sound &= node.source <= trace::NodeTiming::wall_clock;
  for (const auto& [number, rank] : summary.ranks) {
    is_sound &= has_ranks(rank.received) && has_ranks(rank.unreceived) && has_ranks(rank.one_sided);
    for (const Summary::Call& call : rank.calls) is_sound &= call.site < sites.size() && call.path < paths.size();
    for (const Summary::Sample& sample : rank.samples) is_sound &= sample.path < paths.size();
    for (const auto& [bits, count] : rank.sizes) is_sound &= bits <= 64;
    for (const auto& [id, amount] : rank.messages) is_sound &= id < summary.communicators.size();
    for (const auto& [key, amount] : rank.collectives) is_sound &= key.first < summary.communicators.size();
  }
  return is_sound;
}

Summary unpack(std::string_view bytes) {
  Summary summary;
  ArchiveReader reader(bytes);
  auto integrity = stored(summary.integrity);
  reader.get(integrity);
  summary.integrity.transport = transport_name;
  for (trace::Time* time : {&summary.integrity.end, &summary.begin, &summary.end}) *time = take_time(reader);
  get_list(reader, summary.integrity.nodes);
  get_list(reader, summary.locations.sites);
  get_list(reader, summary.locations.paths);
  reader.get(summary.is_partial, summary.hides_mpi, summary.hides_openmp, summary.communicators, summary.ranks);
  if (!reader.at_end() || !is_sound(summary)) throw Error("its parts do not fit together");
  return summary;
}

}  // namespace

trace::Time to_time(double seconds) {
  return std::chrono::round<trace::Time>(
      std::chrono::duration<double>(seconds > 0 ? std::min(seconds, longest_seconds) : 0));
}

std::string to_file(const Summary& summary) {
  ArchiveWriter writer;
  writer.put(stored(summary.integrity), summary.integrity.end.count(), summary.begin.count(), summary.end.count());
  put_list(writer, summary.integrity.nodes);
  put_list(writer, summary.locations.sites);
  put_list(writer, summary.locations.paths);
  writer.put(summary.is_partial, summary.hides_mpi, summary.hides_openmp, summary.communicators, summary.ranks);
  return fmt::format("{}{}\n{}", file_start, summary_format, compress(writer.bytes, 9));
}

Summary from_file(std::string_view bytes, const fs::path& path) {
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  const auto format =
      line.starts_with(file_start) ? parse_number<std::uint64_t>(line.substr(file_start.size())) : std::nullopt;
  if (format > summary_format) throw trace::newer_format(path, *format, summary_format);
  try {
    if (format != summary_format || line.size() == bytes.size()) throw Error("its first line is not a summary's");
    return unpack(decompress(bytes.substr(line.size() + 1)));
  } catch (const Error& error) {
    throw Error(fmt::format("{} is damaged: {}. If it is a copy, copy it again.", path.string(), error.what()));
  }
}

}  // namespace hpctrace::summary
