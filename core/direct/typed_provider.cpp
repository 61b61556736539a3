#include "core/direct/typed_provider.hpp"

#include <lttng/tracepoint.h>
#include <lttng/urcu/urcu-ust.h>
#include <lttng/ust-ringbuffer-context.h>

#include <cfloat>

namespace hpctrace {
namespace {

constexpr const char* signature = "hpctrace";

// All fields are byte-aligned, so a payload is written in one piece.
template <unsigned bytes, bool is_signed, unsigned base = 10>
constexpr struct lttng_ust_type_integer integer{
    {lttng_ust_type_integer}, sizeof(struct lttng_ust_type_integer), 8 * bytes, 8, is_signed, 0, base};
constexpr struct lttng_ust_type_float real{{lttng_ust_type_float}, sizeof real, 64 - DBL_MANT_DIG, DBL_MANT_DIG, 8, 0};
constexpr struct lttng_ust_type_string text{{lttng_ust_type_string}, sizeof text, lttng_ust_string_encoding_UTF8};
constexpr struct lttng_ust_type_sequence list{
    {lttng_ust_type_sequence}, sizeof list, nullptr, &integer<8, false, 16>.parent, 0, lttng_ust_string_encoding_none};

const lttng_ust_type_common* type_of(const Field& field) {
  const bool wide = field.width == 8;
  switch (field.kind) {
    case FieldKind::signed_: return wide ? &integer<8, true>.parent : &integer<4, true>.parent;
    case FieldKind::hex:
    case FieldKind::site: return wide ? &integer<8, false, 16>.parent : &integer<4, false, 16>.parent;
    case FieldKind::real: return &real.parent;
    case FieldKind::text: return &text.parent;
    case FieldKind::list: return &list.parent;
    default:
      return wide               ? &integer<8, false>.parent
             : field.width == 4 ? &integer<4, false>.parent
                                : &integer<1, false>.parent;
  }
}

// Hands `out` the event's fields, in the order of its tracepoint's.
template <class Out>
[[gnu::always_inline]] inline void lay_out(const EventType& type, const TypedEvent& event, Out& out) {
  out.number(static_cast<std::uint64_t>(event.rank), 4);
  out.number(event.thread, 4);
  if (type.shape != Shape::instant) out.number(event.depth, 4);
  if (type.shape == Shape::enter) out.text(event.label);
  const Values values = event.values;
  for (const Field& field : type.fields) {
    if (!field.is_variable()) {
      out.scalar(field, values.scalars[field.slot]);
    } else if (field.kind == FieldKind::text) {
      const std::string_view string = values.variables[field.slot];
      out.text(string.substr(0, string.find('\0')));
    } else {
      out.list(values.variables[field.slot]);
    }
  }
  if (type.has_omp_context()) {
    out.number(event.context.thread, 4);
    out.number(event.context.parallel, 8);
  }
}

// An event as the trace stores it.
struct StoredForm {
  char* end;

  void number(std::uint64_t value, std::size_t width) {
    store(end, value);
    end += width;
  }
  void scalar(const Field& field, std::uint64_t bits) { number(bits, field.width); }
  void text(std::string_view string) { end = store(std::ranges::copy(string, end).out, '\0'); }
  void list(std::string_view items) {
    end = std::ranges::copy(items, store(end, static_cast<std::uint32_t>(items.size() / 8))).out;
  }
};

// An event as LTTng's filters read it. Its texts point into the stored form, where they end in a zero.
struct FilterForm {
  const char* stored;
  std::array<std::uint64_t, max_scalar_fields + 2 * max_variable_fields + 8> values{};
  std::size_t size = 0;

  void number(std::uint64_t value, std::size_t stored_size) {
    values.at(size++) = value;
    stored += stored_size;
  }
  void scalar(const Field& field, std::uint64_t bits) {
    number(static_cast<std::uint64_t>(field.widen(bits)), field.width);
  }
  void text(std::string_view string) { number(reinterpret_cast<std::uintptr_t>(stored), string.size() + 1); }
  void list(std::string_view items) {
    number(items.size() / 8, 4);
    number(reinterpret_cast<std::uintptr_t>(items.data()), items.size());
  }
  [[nodiscard]] const char* data() const { return reinterpret_cast<const char*>(values.data()); }
};

struct Payload {
  const EventType& type;
  const TypedEvent& event;
  std::string_view stored;

  // Made only on demand, as few rules have a filter.
  [[nodiscard, gnu::cold]] FilterForm for_filter() const {
    FilterForm form{stored.data()};
    lay_out(type, event, form);
    return form;
  }
};

bool is_set(const int& flag) { return __atomic_load_n(&flag, __ATOMIC_RELAXED) != 0; }

// Runs once for each LTTng event rule that matches the tracepoint.
void probe(void* rule, const Payload& payload) {
  const auto* event = static_cast<const lttng_ust_event_common*>(rule);
  lttng_ust_probe_ctx context{.struct_size = sizeof context, .ip = __builtin_return_address(0)};
  const auto is_accepted = [&] {
    return is_set(event->enabled) &&
           (!is_set(event->eval_filter) ||
            event->run_filter(event, payload.for_filter().data(), &context, nullptr) == LTTNG_UST_EVENT_FILTER_ACCEPT);
  };
  if (event->type == LTTNG_UST_EVENT_TYPE_NOTIFIER) {
    const auto* notifier = static_cast<const lttng_ust_event_notifier*>(event->child);
    lttng_ust_notification_ctx notification{.struct_size = sizeof notification, .eval_capture = notifier->eval_capture};
    if (is_accepted()) notifier->notification_send(notifier, payload.for_filter().data(), &context, &notification);
    return;
  }
  auto* recorder = static_cast<lttng_ust_event_recorder*>(event->child);
  const lttng_ust_channel_buffer* channel = recorder->chan;
  if (!is_set(channel->parent->session->active) || !is_set(channel->parent->enabled) || !is_accepted()) return;
  lttng_ust_ring_buffer_ctx slot{};
  lttng_ust_ring_buffer_ctx_init(&slot, recorder, payload.stored.size(), 1, &context);
  if (channel->ops->event_reserve(&slot) < 0) return;
  channel->ops->event_write(&slot, payload.stored.data(), payload.stored.size(), 1);
  channel->ops->event_commit(&slot);
}

}  // namespace

TypedTracepoint::TypedTracepoint(EventType type, const lttng_ust_probe_desc& provider) : type_(std::move(type)) {
  add_field("rank", &integer<4, true>.parent);
  add_field("thread", &integer<4, false>.parent);
  if (type_.shape != Shape::instant) add_field("depth", &integer<4, false>.parent);
  if (type_.shape == Shape::enter) add_field("name", &text.parent);
  for (const Field& field : type_.fields) {
    if (field.kind == FieldKind::list) add_field("_" + field.name + "_length", &integer<4, false>.parent, false);
    add_field(field.name, field.kind == FieldKind::enumeration ? enumeration_for(field, provider) : type_of(field));
  }
  if (type_.has_omp_context()) {
    add_field("omp_thread", &integer<4, false>.parent);
    add_field("parallel", &integer<8, false>.parent);
  }
  for (const lttng_ust_event_field& field : fields_) field_list_.push_back(&field);

  class_ = {sizeof class_, field_list_.data(), field_list_.size(), reinterpret_cast<void (*)()>(probe),
            signature,     &provider};
  description_ = {sizeof description_, type_.name.c_str(), &provider, &class_, nullptr, nullptr};
  tracepoint_ = {sizeof tracepoint_, provider.provider_name, type_.name.c_str(), 0, nullptr, nullptr, signature};
}

void TypedTracepoint::add_field(std::string name, const lttng_ust_type_common* type, bool filterable) {
  fields_.push_back(
      {sizeof(lttng_ust_event_field), names_.emplace_back(std::move(name)).c_str(), type, 0, !filterable});
}

const lttng_ust_type_common* TypedTracepoint::enumeration_for(const Field& field,
                                                              const lttng_ust_probe_desc& provider) {
  Enumeration& enumeration = *enumerations_.emplace_back(std::make_unique<Enumeration>());
  enumeration.name = type_.provider + "_" + type_.name + "_" + field.name;
  for (const Field::Label& label : field.labels) {
    const lttng_ust_enum_value value{static_cast<unsigned long long>(label.value), field.is_signed()};
    enumeration.entries.push_back({sizeof(lttng_ust_enum_entry), value, value, label.name.c_str(), 0});
  }
  for (const lttng_ust_enum_entry& entry : enumeration.entries) enumeration.entry_list.push_back(&entry);
  enumeration.description = {sizeof(lttng_ust_enum_desc), enumeration.name.c_str(), enumeration.entry_list.data(),
                             static_cast<unsigned>(enumeration.entry_list.size()), &provider};
  enumeration.type = {{lttng_ust_type_enum},
                      sizeof enumeration.type,
                      &enumeration.description,
                      field.is_signed() ? &integer<4, true>.parent : &integer<1, false>.parent};
  return &enumeration.type.parent;
}

void TypedTracepoint::fire(const TypedEvent& event) const noexcept {
  if (!is_set(tracepoint_.state)) return;
  std::array<char, max_record_size + 512> bytes;
  StoredForm form{bytes.data()};
  lay_out(type_, event, form);
  const Payload payload{type_, event, {bytes.data(), form.end}};
  lttng_ust_urcu_read_lock();
  const lttng_ust_tracepoint_probe* rule = __atomic_load_n(&tracepoint_.probes, __ATOMIC_ACQUIRE);
  for (; rule != nullptr && rule->func != nullptr; ++rule)
    reinterpret_cast<decltype(&probe)>(rule->func)(rule->data, payload);
  lttng_ust_urcu_read_unlock();
}

TypedProvider::TypedProvider(std::vector<EventType> types) : name_(types.at(0).provider) {
  description_.provider_name = name_.c_str();
  for (EventType& type : types) {
    TypedTracepoint& tracepoint = tracepoints_.emplace_back(std::move(type), description_);
    events_.push_back(&tracepoint.description_);
    call_sites_.push_back(&tracepoint.tracepoint_);
  }
  description_ = {sizeof description_,      name_.c_str(),
                  events_.data(),           static_cast<unsigned>(events_.size()),
                  LTTNG_UST_PROVIDER_MAJOR, LTTNG_UST_PROVIDER_MINOR};
  lttng_ust_tracepoint_module_register(call_sites_.data(), static_cast<int>(call_sites_.size()));
  lttng_ust_probe_register(&description_);
}

}  // namespace hpctrace
