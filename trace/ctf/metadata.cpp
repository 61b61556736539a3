#include "trace/ctf/metadata.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/format/packet.hpp"
#include "core/support/text.hpp"
#include "trace/ctf/tsdl.hpp"
#include "trace/model/catalog_json.hpp"
#include "trace/model/stored_integrity.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::ctf {
namespace {

using nlohmann::json;

constexpr std::string_view opening = "/* CTF 1.8 */\n/* hpctrace format ";
constexpr std::string_view closing = " */";

// JSON's strings hold only UTF-8.
using TextBytes = std::vector<std::uint8_t>;

json describe(const Contents& contents, const trace::Catalog& catalog, std::string_view declarations) {
  json types = json::array();
  const Widths& widths = contents.widths;
  decltype(widths.scalars) scalar_widths;
  for (const auto& [id, type] : contents.types) {
    types.push_back(fmt::format("{} {}", id, type->signature()));
    if (const auto own = widths.scalars.find(id % enumerated_bit); own != widths.scalars.end())
      scalar_widths.insert(*own);
  }
  std::map<std::uint64_t, TextBytes> texts;
  for (const auto& [key, text] : contents.texts) texts[key].assign(text.begin(), text.end());
  json description = trace::describe_integrity(contents.integrity);
  description.update({{"checksums", contents.checksums},
                      {"tsdl_checksum", checksum(declarations)},
                      {"texts", texts},
                      {"number_width", widths.number},
                      {"depth_width", widths.depth},
                      {"site_width", widths.site},
                      {"parallel_width", widths.parallel},
                      {"scalar_widths", scalar_widths},
                      {"events_by_rank", contents.events_by_rank},
                      {"types", types}});
  if (widths.path != 0) description["path_width"] = widths.path;
  trace::describe_locations(catalog, widths.path != 0, description);
  return description;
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
  widths.path =
      static_cast<std::uint8_t>(std::clamp<int>(description.value("path_width", 0), 0, sizeof(trace::PathId)));
  widths.scalars = description.value("scalar_widths", widths.scalars);
  return widths;
}

Contents interpret(const json& description, trace::Catalog& catalog) {
  Contents contents;
  contents.widths = widths_in(description);
  description.at("events_by_rank").get_to(contents.events_by_rank);
  contents.checksums = description.value("checksums", contents.checksums);
  for (const auto& [key, bytes] : description.value("texts", std::map<std::uint64_t, TextBytes>()))
    contents.texts[key].assign(bytes.begin(), bytes.end());
  for (const json& entry : description.at("types")) {
    const auto line = entry.get<std::string>();
    contents.types[parse_event_type(line).id] = &catalog.add_type(line);
  }
  trace::read_locations(description, catalog);
  contents.integrity = trace::read_integrity(description);
  for (const auto& [rank, events] : contents.events_by_rank) contents.integrity.ranks.insert(rank);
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
