#include "trace/ctf/tsdl.hpp"

#include <fmt/core.h>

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
  if (is_enumerated) fields += declare("u8", "enumerated");
  return fmt::format("\nevent {{\n\tname = \"{}\";\n\tid = {};\n\tfields := struct {{\n{}\t}};\n}};\n",
                     type.full_name(), id, fields);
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
  for (const auto& [id, type] : contents.types) text += declare(id, *type, contents.widths);
  return text;
}

}  // namespace hpctrace::ctf
