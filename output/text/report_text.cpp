#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "output/common/call_path.hpp"
#include "output/common/ending.hpp"
#include "output/common/run.hpp"
#include "output/common/site_totals.hpp"
#include "output/common/warnings.hpp"
#include "output/text/diagnosis_text.hpp"
#include "output/text/function_text.hpp"
#include "output/text/table.hpp"
#include "output/text/text.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::output {
namespace {

using analysis::Profile;
using analysis::Report;
using analysis::Volumes;
using trace::Time;

// The entries of a map, the heaviest first.
template <class Map, class Weight>
auto heaviest_first(const Map& map, Weight weight) {
  std::vector<const typename Map::value_type*> entries;
  for (const auto& entry : map) entries.push_back(&entry);
  std::ranges::stable_sort(entries, std::greater{}, [&](const auto* entry) { return weight(entry->second); });
  return entries;
}

std::uint64_t bytes_moved(const Volumes::Amount& amount) { return amount.sent + amount.received; }

std::string if_known(std::optional<Time> time) { return time ? time_text(*time) : "-"; }

Table site_table(const Report& report, bool openmp) {
  Table table(
      {openmp ? "OpenMP construct" : "Call", ">Count", ">Summed", ">Median", ">Longest", ">Most", ">on rank", "Site"});
  for (const auto& [slowest, count, time, durations] : site_totals(report)) {
    if ((slowest->source == Source::openmp) != openmp) continue;
    table.add({slowest->name, std::to_string(count), time_text(time), if_known(durations.median()),
               if_known(durations.longest()), time_text(slowest->time), std::to_string(slowest->rank),
               report.site(slowest->site).brief()});
  }
  return table;
}

Table rank_table(const Report& report) {
  std::map<int, std::pair<std::uint64_t, Time>> in_mpi;
  for (const int rank : report.integrity.ranks) in_mpi[rank];
  for (const Profile::Row& row : report.profile) {
    if (row.source != Source::mpi) continue;
    in_mpi[row.rank].first += row.count;
    in_mpi[row.rank].second += row.time;
  }
  Table table({">Rank", ">MPI calls", ">Time in MPI", ">Parallel regions", ">Tasks"});
  for (const auto& [rank, counts] : report.openmp) {
    table.add({std::to_string(rank), std::to_string(in_mpi[rank].first), time_text(in_mpi[rank].second),
               std::to_string(counts.parallel_regions), std::to_string(counts.explicit_tasks)});
  }
  return table;
}

Table open_call_table(const Report& report) {
  const bool has_paths = std::ranges::any_of(report.open_calls, [](const auto& call) { return call.path.size() > 1; });
  Table table({">Rank", ">Thread", "Still in", ">For", "Site", has_paths ? "Path" : ""});
  for (const analysis::OpenCall& call : report.open_calls) {
    table.add({std::to_string(call.thread.rank), std::to_string(call.thread.thread), call.name,
               time_text(call.duration), call.site.brief(), has_paths ? path_text(call.path) : ""});
  }
  return table;
}

Table message_table(const std::string& heading, const std::map<Volumes::RankPair, Volumes::Amount>& messages,
                    std::uint64_t Volumes::Amount::* bytes) {
  Table table({heading, ">Count", ">Bytes"});
  for (const auto* entry : heaviest_first(messages, bytes_moved)) {
    const auto& [ranks, amount] = *entry;
    table.add({fmt::format("rank {} to {}", ranks.first, ranks.second), std::to_string(amount.count),
               format_bytes(amount.*bytes)});
  }
  return table;
}

Table size_table(const Volumes& volumes) {
  constexpr double longest_bar = 30;
  const auto most = static_cast<double>(std::ranges::max(volumes.sizes));
  Table table({"Message size", ">Count", ""});
  for (std::size_t bits = 0; bits < 64; ++bits) {
    const std::uint64_t count = volumes.sizes.at(bits);
    if (count == 0) continue;
    const std::uint64_t limit = std::uint64_t{1} << bits;
    table.add(
        {bits <= 1 ? format_bytes(bits) : fmt::format("{} to under {}", format_bytes(limit / 2), format_bytes(limit)),
         std::to_string(count),
         std::string(1 + static_cast<std::size_t>(longest_bar * static_cast<double>(count) / most), '#')});
  }
  return table;
}

template <class Map, class Label>
Table volume_table(std::vector<std::string> headings, const Map& amounts, Label label) {
  Table table(std::move(headings));
  for (const auto* entry : heaviest_first(amounts, bytes_moved)) {
    const auto& [key, amount] = *entry;
    table.add({label(key), std::to_string(amount.count), format_bytes(amount.sent), format_bytes(amount.received)});
  }
  return table;
}

Table node_table(const trace::Integrity& integrity) {
  Table table({"Node", "Clock set by", ">Offset", ">Drift", ">Uncertainty"});
  for (const trace::NodeTiming& node : integrity.nodes) {
    if (node.source == trace::NodeTiming::wall_clock) table.add({node.host, "its wall clock", "", "", "unknown"});
    if (node.source != trace::NodeTiming::traffic) continue;
    table.add({node.host, "messages", (node.offset < 0 ? "-" : "+") + format_seconds(std::abs(node.offset)),
               fmt::format("{:+.1f} ppm", std::abs(node.drift) < 5e-8 ? 0 : 1e6 * node.drift),
               format_seconds(node.uncertainty)});
  }
  return table;
}

std::string heading(const Report& report) {
  std::string text = fmt::format("{}: {}\n", printable(report.integrity.program), run_size(report));
  for (const std::string& line : run_lines(report.integrity)) text += printable(line) + "\n";
  return text;
}

std::string traffic_tables(const Report& report) {
  const Volumes& volumes = report.volumes;
  const auto collective = [&](const auto& key) {
    return fmt::format("{} on {}", key.second, report.communicators.at(key.first).name);
  };
  const auto access = [](const auto& ranks) { return fmt::format("rank {} on {}", ranks.first, ranks.second); };
  return message_table("Messages", volumes.messages, &Volumes::Amount::received).text() +
         message_table("Sends with no receive", volumes.unreceived, &Volumes::Amount::sent).text() +
         size_table(volumes).text() +
         volume_table({"Collective", ">Calls", ">Sent", ">Received"}, volumes.collectives, collective).text() +
         volume_table({"One-sided", ">Calls", ">Sent", ">Fetched"}, volumes.one_sided, access).text() +
         volume_table({"File", ">Calls", ">Written", ">Read"}, volumes.files, std::identity{}).text();
}

std::string traffic_summary(const Volumes& volumes) {
  std::string text;
  const auto mention = [&](const auto& amounts, std::string_view noun, auto bytes_of) {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    for (const auto& [key, amount] : amounts) {
      count += amount.count;
      bytes += std::invoke(bytes_of, amount);
    }
    if (count > 0)
      text += fmt::format("{}{} ({})", text.empty() ? "Traffic: " : ", ", counted(count, noun), format_bytes(bytes));
  };
  mention(volumes.messages, "message", &Volumes::Amount::received);
  mention(volumes.unreceived, "unmatched send", &Volumes::Amount::sent);
  mention(volumes.collectives, "collective call", &Volumes::Amount::received);
  mention(volumes.one_sided, "one-sided call", bytes_moved);
  mention(volumes.files, "file call", bytes_moved);
  return text.empty() ? text : text + ".\n";
}

}  // namespace

std::string report_text(const Report& report, Length length) {
  const bool is_short = length == Length::about_a_screen;
  const auto rows = [is_short](std::size_t few) { return is_short ? few : SIZE_MAX; };
  std::string text = paragraph(opening(report)) + paragraph(warnings(report)) + heading(report) +
                     open_call_table(report).text(rows(32));
  const Table calls = site_table(report, false);
  const Table constructs = site_table(report, true);
  const Table functions = function_table(report);
  if (report.is_profile_only) {
    return text + functions.text(rows(12)) + calls.text(rows(16)) + constructs.text(rows(12)) +
           rank_table(report).text(rows(8)) + (is_short ? "\n--all adds every row.\n" : sample_details(report));
  }
  text += diagnosis_text(report, length) + functions.text(rows(5)) + calls.text(rows(4)) + constructs.text(rows(2)) +
          node_table(report.integrity).text(rows(2));
  if (is_short) {
    text += "\n" + traffic_summary(report.volumes) +
            "--all adds every row, each thread's time and the traffic between ranks.\n";
  } else {
    text += rank_table(report).text() + traffic_tables(report) + sample_details(report);
  }
  if (!report.summary) return text;
  text += (is_short ? "" : course_table(*report.summary).text()) + "\n";
  for (const std::string& limit : report.summary->limits) text += printable(limit) + "\n";
  return text;
}

}  // namespace hpctrace::output
