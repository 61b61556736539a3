#include "trace/ctf/tsdl.hpp"

#include <fmt/core.h>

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

std::string declare(std::uint32_t id, const trace::Type& type, const Widths& widths) {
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
    fields += declare("enum call_path", type.find("call_path") != nullptr ? "call_path_" : "call_path");
  if (is_enumerated) fields += declare("u8", "enumerated");
  return fmt::format("\nevent {{\n\tname = \"{}\";\n\tid = {};\n\tfields := struct {{\n{}\t}};\n}};\n",
                     type.full_name(), id, fields);
}

// The ids from 0 on. Neighbours with one label share a line.
std::string enumeration(std::string_view name, std::uint8_t width, std::size_t count,
                        const std::function<std::string(std::uint32_t)>& label_of) {
  std::string lines;
  std::string label = label_of(0);
  for (std::uint32_t first = 0, id = 1; id <= count; ++id) {
    std::string next = id < count ? label_of(id) : "";
    if (id < count && next == label) continue;
    lines += fmt::format("{}\t{} = {}", first == 0 ? "" : ",\n", quoted_text(label), first);
    if (id - first > 1) lines += fmt::format(" ... {}", id - 1);
    first = id;
    label = std::move(next);
  }
  return fmt::format("\nenum {} : {} {{\n{}\n}};\n", name, integer('u', width), lines);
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
  if (contents.widths.path != 0) {
    text += enumeration("function", contents.widths.site, catalog.site_count(), [&](trace::SiteId id) {
      const std::string& function = catalog.site(id).function;
      return function.empty() ? "unknown" : function;
    });
    text += enumeration("call_path", contents.widths.path, catalog.paths().size(),
                        [&](trace::PathId path) { return path_label(catalog, path); });
  }
  for (const auto& [id, type] : contents.types) text += declare(id, *type, contents.widths);
  return text;
}

}  // namespace hpctrace::ctf
