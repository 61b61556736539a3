#include "core/format/schema.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace hpctrace {
namespace {

struct Code {
  std::string_view spelling;
  FieldKind kind;
  std::uint8_t width;
};

constexpr auto codes = std::to_array<Code>({
    {"u8", FieldKind::unsigned_, 1},
    {"s32", FieldKind::signed_, 4},
    {"u32", FieldKind::unsigned_, 4},
    {"s64", FieldKind::signed_, 8},
    {"u64", FieldKind::unsigned_, 8},
    {"f64", FieldKind::real, 8},
    {"x32", FieldKind::hex, 4},
    {"x64", FieldKind::hex, 8},
    {"e8", FieldKind::enumeration, 1},
    {"e32", FieldKind::enumeration, 4},
    {"site", FieldKind::site, 8},
    {"duration", FieldKind::duration, 8},
    {"text", FieldKind::text, 0},
    {"list", FieldKind::list, 0},
});

const Declaration* declaration_named(std::string_view provider, std::string_view name) {
  for (const Provider& each : providers) {
    if (each.name != provider) continue;
    const auto found = std::ranges::find(each.events, name, &Declaration::name);
    if (found != each.events.end()) return &*found;
  }
  return nullptr;
}

[[noreturn]] void refuse(std::string_view text) {
  throw Error("the description of the trace's events is damaged at '" + printable(text.substr(0, 60)) + "'");
}

// Names go into CTF metadata unquoted.
std::string identifier(std::string_view text) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  if (text.empty() || text.size() > 200 || text.find_first_not_of(letters) != std::string_view::npos) refuse(text);
  return std::string(text);
}

Field parse_field(std::string_view word) {
  const auto parts = split(word, ":");
  if (parts.size() < 2) refuse(word);
  const auto* code = std::ranges::find(codes, parts[1], &Code::spelling);
  if (code == codes.end() || parts.size() != (code->kind == FieldKind::enumeration ? 3 : 2)) refuse(word);
  Field field;
  field.name = identifier(parts[0]);
  field.code = word.substr(word.find(parts[1], parts[0].size()));
  field.kind = code->kind;
  field.width = code->width;
  if (parts.size() == 2) return field;
  for (const std::string_view entry : split(parts[2], ",")) {
    const auto sides = split(entry, "=");
    const auto value = sides.size() == 2 ? parse_number<std::int32_t>(sides[1]) : std::nullopt;
    if (!value) refuse(word);
    field.labels.push_back({identifier(sides[0]), *value});
  }
  return field;
}

}  // namespace

std::string_view Field::label(std::uint64_t value) const {
  const auto found = std::ranges::find(labels, widen(value), &Label::value);
  return found == labels.end() ? std::string_view("unknown") : found->name;
}

std::string EventType::signature() const {
  std::string text = full_name() + " " + group;
  for (const Field& field : fields) text.append(" ").append(field.name).append(":").append(field.code);
  return text;
}

const Field* EventType::find(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

std::string schema_text(std::string_view provider, std::span<const Declaration> declarations) {
  std::string text;
  for (const Declaration& event : declarations) {
    text.append(std::to_string(event.id)).append(" ").append(provider).append(":").append(event.name);
    text.append(" ").append(event.group);
    const auto names = split(event.field_names, " ");
    for (std::size_t i = 0; i < event.field_codes.size(); ++i) {
      text.append(" ").append(names.at(i)).append(":").append(event.field_codes[i]);
    }
    text += '\n';
  }
  return text;
}

std::string schema_line(const Declaration& event) {
  const auto* provider = std::ranges::find_if(
      providers, [&](const Provider& each) { return event.id >= each.ids.first && event.id < each.ids.limit; });
  return std::string(trim(schema_text(provider->name, {&event, 1})));
}

// Direct mode's tracepoints know no durations, and add fields at the end. So only names and places count.
void check_against_declaration(const EventType& type) {
  const Declaration* event = declaration_named(type.provider, type.name);
  if (event == nullptr) return;
  const EventType declared = parse_event_type(schema_line(*event));
  for (std::size_t i = 0; i < declared.fields.size(); ++i) {
    const Field& wanted = declared.fields[i];
    if (i < type.fields.size() && type.fields[i].name == wanted.name &&
        type.fields[i].is_variable() == wanted.is_variable())
      continue;
    throw missing_field(type, wanted.name);
  }
}

Error missing_field(const EventType& type, std::string_view field) {
  return Error{"the trace's event " + type.full_name() + " lacks the field '" + std::string(field) +
               "'. The trace is damaged, or something other than hpctrace wrote it."};
}

EventType parse_event_type(std::string_view line) {
  const auto words = split(line, " ");
  if (words.size() < 3) refuse(line);
  const auto id = parse_number<EventId>(words[0]);
  const auto names = split(words[1], ":");
  if (!id || names.size() != 2) refuse(line);

  EventType type;
  type.id = *id;
  type.provider = identifier(names[0]);
  type.stem = type.name = identifier(names[1]);
  type.group = words[2];
  if (const auto* known = std::ranges::find(providers, type.provider, &Provider::name); known != providers.end())
    type.source = known->source;
  if (const Declaration* event = declaration_named(type.provider, type.name)) type.declared = event->id;
  if (type.name.ends_with("_enter")) type.shape = Shape::enter;
  if (type.name.ends_with("_exit")) type.shape = Shape::exit;
  if (type.shape != Shape::instant) type.stem.erase(type.stem.rfind('_'));
  type.waits_for_device = type.is_slice(gpu::sync_enter, kokkos::device_fence_enter) ||
                          (type.source == Source::other && gpu::meaning_of(type.stem) == gpu::Call::sync);

  for (const std::string_view word : std::span(words).subspan(3)) {
    Field field = parse_field(word);
    field.slot = field.is_variable() ? type.variable_count++ : type.scalar_count++;
    if (type.scalar_count > max_scalar_fields || type.variable_count > max_variable_fields) refuse(line);
    if (!field.is_variable()) type.scalar_widths.at(field.slot) = field.width;
    type.fields.push_back(std::move(field));
  }
  return type;
}

std::vector<EventType> parse_schema(std::string_view text) {
  std::vector<EventType> types;
  for (const std::string_view line : split(text, "\n")) types.push_back(parse_event_type(line));
  return types;
}

}  // namespace hpctrace
