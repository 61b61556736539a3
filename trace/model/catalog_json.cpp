#include "trace/model/catalog_json.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "core/support/file.hpp"

namespace hpctrace::trace {
namespace {

using nlohmann::json;

constexpr std::size_t numbers_of_frame = 4;

Error damaged_catalog() { return Error{"the trace's list of events, source lines and call paths is damaged"}; }

// "solve+0x1c", or only the address.
std::string older_name(const SourceLine& site) {
  if (site.line != 0 || site.file.empty()) return site.function;
  const std::string text = site.full();
  return text.substr(0, text.size() - site.file.size() - std::string_view(" in ").size());
}

template <class Number>
bool read_hex(std::string_view text, Number& number) {
  const char* end = text.data() + text.size();
  return text.size() > 2 && text.starts_with("0x") && std::from_chars(text.data() + 2, end, number, 16).ptr == end;
}

SourceLine from_older_name(SourceLine site) {
  if (site.line != 0) return site;
  std::uint32_t offset = 0;
  const std::size_t plus = site.function.rfind('+');
  if (plus != std::string::npos && read_hex(std::string_view(site.function).substr(plus + 1), offset) && offset != 0)
    site.function.resize(plus);
  if (std::uint64_t start = 0; read_hex(site.function, start)) site = SourceLine::of_address(start, site.file);
  site.offset = offset;
  return site;
}

}  // namespace

void describe_locations(const Catalog& catalog, bool in_full, json& description) {
  json& sites = description["sites"] = json::array();
  for (SiteId id = 1; id < catalog.site_count(); ++id) {
    const SourceLine& site = catalog.site(id);
    sites.push_back(in_full ? json(SourceLine::members(site))
                            : json{older_name(site), site.file, site.line, site.is_approximate});
  }
  std::vector<std::uint32_t> numbers;
  for (PathId path = 1; path < catalog.paths().size(); ++path) {
    const Frame frame = catalog.paths()[path];
    numbers.insert(numbers.end(), {frame.caller, frame.site, frame.place, frame.traits});
  }
  if (in_full) description["paths"] = numbers;
}

void read_locations(const json& description, Catalog& catalog) {
  for (const json& entry : description.at("sites")) {
    SourceLine site{entry.at(0), entry.at(1), entry.at(2), entry.at(3)};
    if (entry.size() == 4) {
      site = from_older_name(std::move(site));
    } else {
      site.owner = std::min(entry.at(4).get<Owner>(), Owner::tracer);
      site.is_unnamed = entry.at(5);
      site.offset = entry.at(6);
    }
    catalog.append_site(std::move(site));
  }
  const auto numbers = description.value("paths", std::vector<std::uint32_t>());
  for (std::size_t at = 0; at + numbers_of_frame <= numbers.size(); at += numbers_of_frame) {
    const Frame frame{numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]};
    if (frame.site >= catalog.site_count() || catalog.paths().add(frame) != at / numbers_of_frame + 1)
      throw damaged_catalog();
  }
}

std::string save_catalog(const Catalog& catalog, bool with_types) {
  json description{{"types", json::array()}};
  for (const Type& type : catalog.types()) {
    if (with_types) description["types"].push_back("0 " + type.signature());
  }
  describe_locations(catalog, true, description);
  return description.dump(-1, ' ', false, json::error_handler_t::replace);
}

void load_catalog(std::string_view text, Catalog& catalog) {
  try {
    const json description = json::parse(text);
    for (const json& line : description.at("types")) catalog.add_type(line.get<std::string>());
    read_locations(description, catalog);
  } catch (const json::exception&) {
    throw damaged_catalog();
  }
}

}  // namespace hpctrace::trace
