#include "trace/ctf/metadata.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/format/packet.hpp"
#include "core/support/text.hpp"
#include "trace/ctf/tsdl.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::ctf {
namespace {

using nlohmann::json;

constexpr std::string_view opening = "/* CTF 1.8 */\n/* hpctrace format ";
constexpr std::string_view closing = " */";

// JSON's strings hold only UTF-8.
using Bytes = std::vector<std::uint8_t>;

json describe(const Contents& contents, const trace::Catalog& catalog, std::string_view declarations) {
  const trace::Integrity& integrity = contents.integrity;
  json types = json::array();
  const Widths& widths = contents.widths;
  decltype(widths.scalars) scalar_widths;
  for (const auto& [id, type] : contents.types) {
    types.push_back(fmt::format("{} {}", id, type->signature()));
    if (const auto own = widths.scalars.find(id % enumerated_bit); own != widths.scalars.end())
      scalar_widths.insert(*own);
  }
  json sites = json::array();
  for (trace::SiteId id = 1; id < catalog.site_count(); ++id) {
    const SourceLine& site = catalog.site(id);
    sites.push_back({site.function, site.file, site.line, site.is_approximate});
  }
  json nodes = json::array();
  for (const trace::NodeTiming& node : integrity.nodes)
    nodes.push_back({node.host, node.ranks, node.source, node.offset, node.drift, node.uncertainty});
  std::map<std::uint64_t, Bytes> texts;
  for (const auto& [key, text] : contents.texts) texts[key].assign(text.begin(), text.end());
  return {{"nodes", nodes},
          {"checksums", contents.checksums},
          {"tsdl_checksum", checksum(declarations)},
          {"texts", texts},
          {"properties", integrity.properties},
          {"unseen", integrity.unseen},
          {"statuses", integrity.statuses},
          {"number_width", widths.number},
          {"depth_width", widths.depth},
          {"site_width", widths.site},
          {"parallel_width", widths.parallel},
          {"scalar_widths", scalar_widths},
          {"events_by_rank", contents.events_by_rank},
          {"types", types},
          {"sites", sites},
          {"transport", integrity.transport},
          {"program", integrity.program},
          {"origin", integrity.origin},
          {"end", integrity.end.count()},
          {"world_size", integrity.world_size},
          {"left_out_ranks", integrity.left_out_ranks},
          {"unfinished_ranks", integrity.unfinished_ranks},
          {"lost", integrity.lost},
          {"damage", integrity.damage},
          {"notes", integrity.notes}};
}

// Format 1 gives only the first.
Widths widths_in(const json& description) {
  Widths widths;
  const auto narrow = [&](const char* key, std::uint8_t& width) {
    width = static_cast<std::uint8_t>(std::clamp<int>(description.value(key, int{width}), 1, width));
  };
  narrow("number_width", widths.number);
  narrow("depth_width", widths.depth);
  narrow("site_width", widths.site);
  narrow("parallel_width", widths.parallel);
  widths.scalars = description.value("scalar_widths", widths.scalars);
  return widths;
}

Contents interpret(const json& description, trace::Catalog& catalog) {
  Contents contents;
  contents.widths = widths_in(description);
  description.at("events_by_rank").get_to(contents.events_by_rank);
  contents.checksums = description.value("checksums", contents.checksums);
  for (const auto& [key, bytes] : description.value("texts", std::map<std::uint64_t, Bytes>()))
    contents.texts[key].assign(bytes.begin(), bytes.end());
  for (const json& entry : description.at("types")) {
    const auto line = entry.get<std::string>();
    contents.types[parse_event_type(line).id] = &catalog.add_type(line);
  }
  for (const json& site : description.at("sites"))
    catalog.append_site({site.at(0), site.at(1), site.at(2), site.at(3)});

  trace::Integrity& integrity = contents.integrity;
  for (const json& node : description.at("nodes")) {
    integrity.nodes.push_back({node.at(0), node.at(1),
                               std::min(node.at(2).get<trace::NodeTiming::Source>(), trace::NodeTiming::wall_clock),
                               node.at(3), node.at(4), node.at(5)});
  }
  description.at("transport").get_to(integrity.transport);
  description.at("program").get_to(integrity.program);
  description.at("origin").get_to(integrity.origin);
  integrity.end = trace::Time(description.at("end").get<std::int64_t>());
  description.at("world_size").get_to(integrity.world_size);
  description.at("left_out_ranks").get_to(integrity.left_out_ranks);
  description.at("unfinished_ranks").get_to(integrity.unfinished_ranks);
  description.at("lost").get_to(integrity.lost);
  description.at("damage").get_to(integrity.damage);
  description.at("notes").get_to(integrity.notes);
  integrity.properties = description.value("properties", integrity.properties);
  integrity.statuses = description.value("statuses", integrity.statuses);
  integrity.unseen = description.value("unseen", integrity.unseen);
  for (const auto& [rank, events] : contents.events_by_rank) integrity.ranks.insert(rank);
  return contents;
}

// Older traces have no checksum of it. There, the last thing is one declaration for each type.
bool is_whole(std::string_view declarations, const json& description) {
  if (description.contains("tsdl_checksum")) return description["tsdl_checksum"] == checksum(declarations);
  std::size_t events = 0;
  for (std::size_t at = 0; (at = declarations.find("\nevent {", at)) != std::string_view::npos; ++at) ++events;
  return events == description.at("types").size() && declarations.ends_with("\n};\n");
}

Mapping map_file(const fs::path& path) { return {try_open(path, O_RDONLY), Mapping::Access::read}; }

}  // namespace

std::string write_metadata(const Contents& contents, const trace::Catalog& catalog) {
  const std::string declarations = "\n\n" + tsdl(contents, catalog);
  std::string description;
  for (const char letter :
       describe(contents, catalog, declarations).dump(-1, ' ', true, json::error_handler_t::replace)) {
    // No name may end the comment.
    description += letter == '*' ? std::string_view("\\u002a") : std::string_view(&letter, 1);
  }
  return fmt::format("{}{} {} {}{}{}", opening, contents.format(), checksum(description), description, closing,
                     declarations);
}

bool is_our_metadata(const fs::path& path) { return map_file(path).bytes().starts_with(opening); }

Contents read_metadata(const fs::path& path, trace::Catalog& catalog) {
  const Mapping file = map_file(path);
  std::string_view line = file.bytes().substr(std::min(opening.size(), file.size()));
  const std::string_view declarations = line.substr(std::min(line.find('\n'), line.size()));
  line.remove_suffix(declarations.size());
  const auto take_number = [&line] {
    const std::string_view word = line.substr(0, line.find(' '));
    line.remove_prefix(std::min(line.size(), word.size() + 1));
    return parse_number<std::uint64_t>(word);
  };
  const auto version = take_number();
  if (version > newest_format) throw trace::newer_format(path.parent_path(), *version, newest_format);
  const auto sum = take_number();
  line.remove_suffix(std::min(line.size(), closing.size()));

  const std::string refusal = path.string() +
                              " is missing or damaged, and the events cannot be read without it. Restore it from "
                              "a copy; or, if raw/ was kept, remove ctf/ and run 'hpctrace finish'.";
  if (!file.bytes().starts_with(opening) || !version || sum != checksum(line)) throw Error(refusal);
  try {
    const json description = json::parse(line);
    Contents contents = interpret(description, catalog);
    if (!is_whole(declarations, description))
      contents.integrity.damage.insert(path.string() + " is cut short or broken, so only hpctrace can read the trace");
    return contents;
  } catch (const json::exception&) {
    throw Error(refusal);
  }
}

}  // namespace hpctrace::ctf
