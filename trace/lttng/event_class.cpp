#include "trace/lttng/event_class.hpp"

#include <fmt/format.h>

#include "core/events/mpi_meanings.hpp"
#include "trace/symbols/assembler.hpp"

namespace hpctrace::direct {
namespace {

bool is(const bt_field_class* field, bt_field_class_type kind) {
  return bt_field_class_type_is(bt_field_class_get_type(field), kind) == BT_TRUE;
}

std::string enumeration_code(const bt_field_class* field) {
  std::string code = "e8:";
  for (std::uint64_t i = 0; i < bt_field_class_enumeration_get_mapping_count(field); ++i) {
    const auto* mapping = bt_field_class_enumeration_unsigned_borrow_mapping_by_index_const(field, i);
    const auto* range = bt_integer_range_set_unsigned_borrow_range_by_index_const(
        bt_field_class_enumeration_unsigned_mapping_borrow_ranges_const(mapping), 0);
    code += fmt::format("{}={},",
                        bt_field_class_enumeration_mapping_get_label(
                            bt_field_class_enumeration_unsigned_mapping_as_mapping_const(mapping)),
                        bt_integer_range_unsigned_get_lower(range));
  }
  return code;
}

std::string signed_enumeration_code(const bt_field_class* field) {
  std::string code = "e32:";
  for (std::uint64_t i = 0; i < bt_field_class_enumeration_get_mapping_count(field); ++i) {
    const auto* mapping = bt_field_class_enumeration_signed_borrow_mapping_by_index_const(field, i);
    const auto* range = bt_integer_range_set_signed_borrow_range_by_index_const(
        bt_field_class_enumeration_signed_mapping_borrow_ranges_const(mapping), 0);
    code += fmt::format("{}={},",
                        bt_field_class_enumeration_mapping_get_label(
                            bt_field_class_enumeration_signed_mapping_as_mapping_const(mapping)),
                        bt_integer_range_signed_get_lower(range));
  }
  return code;
}

std::string code_of(std::string_view name, const bt_field_class* field) {
  if (is(field, BT_FIELD_CLASS_TYPE_STRING)) return "text";
  if (is(field, BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY)) return "list";
  if (is(field, BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL)) return "f64";
  if (is(field, BT_FIELD_CLASS_TYPE_UNSIGNED_ENUMERATION)) return enumeration_code(field);
  if (is(field, BT_FIELD_CLASS_TYPE_SIGNED_ENUMERATION)) return signed_enumeration_code(field);
  if (!is(field, BT_FIELD_CLASS_TYPE_INTEGER)) return "unknown";
  if (name == mpi::field::site) return "site";
  const bool is_hex = bt_field_class_integer_get_preferred_display_base(field) ==
                      BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL;
  const char letter = is(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER) ? 's' : is_hex ? 'x' : 'u';
  return fmt::format("{}{}", letter, bt_field_class_integer_get_field_value_range(field));
}

std::uint64_t bits_in(const bt_field* field) {
  const bt_field_class* kind = bt_field_borrow_class_const(field);
  if (is(kind, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
    return static_cast<std::uint64_t>(bt_field_integer_signed_get_value(field));
  if (is(kind, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER)) return bt_field_integer_unsigned_get_value(field);
  return is(kind, BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL) ? bits_of(bt_field_real_double_precision_get_value(field))
                                                             : 0;
}

}  // namespace

EventClass::EventClass(const bt_event_class* event_class, trace::Catalog& catalog) {
  const char* name = bt_event_class_get_name(event_class);
  const bt_field_class* payload = bt_event_class_borrow_payload_field_class_const(event_class);
  if (name == nullptr || !std::string_view(name).starts_with("hpctrace_") || payload == nullptr) return;

  std::string line = fmt::format("0 {} -", name);
  const EventType outline = parse_event_type(line);
  const std::uint64_t count = bt_field_class_structure_get_member_count(payload);
  const std::uint64_t first = outline.shape == Shape::enter ? 4 : outline.shape == Shape::exit ? 3 : 2;
  const std::uint64_t after = outline.has_omp_context() ? 2 : 0;
  if (count < first + after) return;
  for (std::uint64_t i = first; i < count - after; ++i) {
    const auto* member = bt_field_class_structure_borrow_member_by_index_const(payload, i);
    const std::string_view field = bt_field_class_structure_member_get_name(member);
    if (field.starts_with('_') && field.ends_with("_length")) continue;
    line +=
        fmt::format(" {}:{}", field, code_of(field, bt_field_class_structure_member_borrow_field_class_const(member)));
    members_.push_back(i);
  }
  if (outline.is_named() && outline.shape == Shape::enter) {
    // The name's definition may be missing too, so each event's own copy serves.
    line += fmt::format(" {}:text", trace::region_label_field);
    members_.push_back(first - 1);
  }
  type_ = &catalog.add_type(line);
}

EventClass::Decoded EventClass::decode(const bt_event* event) {
  const bt_field* payload = bt_event_borrow_payload_field_const(event);
  const auto member = [payload](std::uint64_t i) {
    return bt_field_structure_borrow_member_field_by_index_const(payload, i);
  };
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const Field& field = type_->fields[i];
    const bt_field* value = member(members_[i]);
    if (field.kind == FieldKind::text) {
      variables_.at(field.slot) = bt_field_string_get_value(value);
    } else if (field.kind == FieldKind::list) {
      list_.resize(bt_field_array_get_length(value));
      for (std::size_t item = 0; item < list_.size(); ++item)
        list_[item] = bits_in(bt_field_array_borrow_element_field_by_index_const(value, item));
      variables_.at(field.slot) = bytes_of(List(list_));
    } else {
      scalars_.at(field.slot) = bits_in(value) & ~std::uint64_t{0} >> (64 - 8 * field.width);
    }
  }
  return {static_cast<int>(bits_in(member(0))),
          static_cast<std::uint32_t>(bits_in(member(1))),
          {scalars_.data(), variables_.data()}};
}

}  // namespace hpctrace::direct
