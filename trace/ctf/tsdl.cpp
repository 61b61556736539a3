#include "trace/ctf/tsdl.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>

#include "core/support/text.hpp"

namespace hpctrace::ctf {
namespace {

constexpr std::string_view preamble =
#include "preamble.tsdl.inc"
    ;

std::string quoted_text(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') literal += '\\';
    literal += letter;
  }
  // The controls from U+0080 on, which would stop Trace Compass's analysis.
  for (std::size_t at = 0; (at = literal.find('\xc2', at)) != std::string::npos; ++at) {
    if ((literal[at + 1] & 0xe0) == 0x80) literal.replace(at, 2, "?");
  }
  return literal + '"';
}

// Readers drop the leading underscore, which keeps a name from being taken for a keyword.
std::string declare(std::string_view type, std::string_view name) { return fmt::format("\t\t{} _{};\n", type, name); }

// `letter` is u, s or x.
std::string integer(char letter, std::uint8_t width) { return fmt::format("{}{}", letter, 8 * width); }

std::string declare(const Field& field, std::uint8_t width, std::string_view text) {
  if (Widths::can_narrow(field)) return declare(integer(field.code.front(), width), field.name);
  switch (field.kind) {
    case FieldKind::site: return declare("enum call_site", field.name);
    case FieldKind::text: return declare(text, field.name);
    case FieldKind::list:
      return declare("u16", field.name + "_length") + declare("x64", fmt::format("{0}[_{0}_length]", field.name));
    case FieldKind::enumeration: {
      std::string labels;
      for (const Field::Label& label : field.labels) {
        labels += fmt::format("{}\"{}\" = {}", labels.empty() ? "" : ", ", label.name, label.value);
      }
      return declare(fmt::format("enum : {} {{ {} }}", field.is_signed() ? "s32" : "u8", labels), field.name);
    }
    default: return declare(field.code, field.name);
  }
}

std::string declare(std::uint32_t id, const trace::Type& type, const Widths& widths, std::string_view call_path) {
  const bool is_enumerated = id >= enumerated_bit;
  const std::string_view text = is_enumerated ? "enum text" : "string";
  std::string fields = declare("number", "rank") + declare("number", "thread");
  if (type.shape != Shape::instant) fields += declare(integer('u', widths.depth), "depth");
  if (type.shape == Shape::enter) fields += declare(text, "name");
  for (const Field& field : type.fields) fields += declare(field, widths.of(id % enumerated_bit, field), text);
  if (type.has_omp_context())
    fields += declare("number", "omp_thread") + declare(integer('u', widths.parallel), "parallel");
  if (widths.function_of(type) != 0) fields += declare("enum function", "function");
  // A wrapped function may have an argument of that name.
  if (widths.path_of(type) != 0)
    fields += declare(type.source == Source::sampling ? "enum sample_path" : call_path,
                      type.find("call_path") != nullptr ? "call_path_" : "call_path");
  if (is_enumerated) fields += declare("u8", "enumerated");
  return fmt::format("\nevent {{\n\tname = \"{}\";\n\tid = {};\n\tfields := struct {{\n{}\t}};\n}};\n",
                     type.full_name(), id, fields);
}

// The lines of an enumeration. Neighbours with one label share one, and an empty label leaves its id out.
std::vector<std::string> mappings(std::size_t count, const std::function<std::string(std::uint32_t)>& label_of) {
  std::vector<std::string> lines;
  std::string label;
  for (std::uint32_t first = 0, last = 0, id = 0; id <= count; ++id) {
    std::string next = id < count ? label_of(id) : "";
    if (id < count && next.empty()) continue;
    if (next != label) {
      if (!label.empty())
        lines.push_back(
            fmt::format("\t{} = {}{}", quoted_text(label), first, last == first ? "" : fmt::format(" ... {}", last)));
      first = id;
      label = std::move(next);
    }
    last = id;
  }
  return lines;
}

std::string enumeration(std::string_view name, std::uint8_t width, const std::vector<std::string>& lines) {
  return fmt::format("\nenum {} : {} {{\n{}\n}};\n", name, integer('u', width), fmt::join(lines, ",\n"));
}

// "main;solve;exchange", as flame-graph tools write it. Of a deep one, the innermost frames.
std::string path_label(const trace::Catalog& catalog, trace::PathId path) {
  std::string label;
  for (trace::Frame frame; path != trace::no_path; path = frame.caller) {
    if (label.size() > max_label_bytes) return "...;" + label;
    frame = catalog.paths()[path];
    label.insert(0, catalog.site(frame.site).function + (label.empty() ? "" : ";"));
  }
  return label.empty() ? "unknown" : label;
}

std::vector<std::string> path_mappings(const trace::Catalog& catalog, std::uint32_t ends) {
  return mappings(catalog.paths().size(), [&](trace::PathId path) {
    return path == trace::no_path || (catalog.paths()[path].traits & ends) != 0 ? path_label(catalog, path) : "";
  });
}

}  // namespace

std::string tsdl(const Contents& contents, const trace::Catalog& catalog) {
  std::string sites;
  for (trace::SiteId id = 0; id < catalog.site_count(); ++id) {
    sites += fmt::format("{}\t{} = {}", id == 0 ? "" : ",\n", quoted_text(catalog.site(id).full()), id);
  }
  const trace::Integrity& integrity = contents.integrity;
  std::string text = fmt::format(
      fmt::runtime(preamble), fmt::arg("number_bits", 8 * contents.widths.number),
      fmt::arg("site_bits", 8 * contents.widths.site), fmt::arg("format", contents.format()),
      fmt::arg("transport", quoted_text(integrity.transport)), fmt::arg("program", quoted_text(integrity.program)),
      fmt::arg("origin_seconds", integrity.origin / 1'000'000'000),
      fmt::arg("origin_nanoseconds", integrity.origin % 1'000'000'000), fmt::arg("sites", sites));
  std::string labels;
  for (const auto& [key, label] : contents.texts)
    labels += fmt::format("{}\t{} = {}", labels.empty() ? "" : ",\n", quoted_text(label), key);
  if (!labels.empty()) text += fmt::format("\nenum text : u64 {{\n{}\n}};\n", labels);
  std::string call_path;
  if (const Widths& widths = contents.widths; widths.path != 0) {
    text += enumeration("function", widths.site, mappings(catalog.site_count(), [&](trace::SiteId id) {
                          const std::string& function = catalog.site(id).function;
                          return function.empty() ? "unknown" : function;
                        }));
    text += enumeration("sample_path", widths.path, path_mappings(catalog, trace::Frame::ends_sample));
    // babeltrace2 tries every label for every event.
    constexpr std::size_t most_labels = 1000;
    const auto of_calls = path_mappings(catalog, trace::Frame::ends_call | trace::Frame::ends_construct);
    call_path = of_calls.size() <= most_labels ? "enum call_path" : integer('u', widths.path);
    if (of_calls.size() <= most_labels) text += enumeration("call_path", widths.path, of_calls);
  }
  for (const auto& [id, type] : contents.types) text += declare(id, *type, contents.widths, call_path);
  return text;
}

}  // namespace hpctrace::ctf
