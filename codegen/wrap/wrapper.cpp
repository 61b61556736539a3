#include "codegen/wrap/wrapper.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "codegen/header/field_name.hpp"
#include "core/events/event.hpp"

namespace hpctrace::wrap {
namespace {

using generator::CType;
using Kind = CType::Kind;

constexpr std::size_t longest_name = 150;

std::string enumeration_code(const CType& type) {
  std::string code;
  std::set<std::int32_t> values;
  for (const generator::Enumerator& enumerator : type.enumerators) {
    const auto value = static_cast<std::int32_t>(enumerator.value);
    if (values.insert(value).second)
      code += fmt::format("{}{}={}", code.empty() ? "e32:" : ",", enumerator.name, value);
  }
  return code;
}

// The fields of one event.
class FieldList {
 public:
  explicit FieldList(std::size_t hosts_scalars) : scalar_room_(max_scalar_fields - hosts_scalars) {}

  // `guard`, if given, is a pointer that must not be null for `value` to be read.
  void add(const std::string& name, const CType& type, const std::string& value, const std::string& guard = "") {
    const bool is_flattened = !type.members.empty();
    flatten({.name = is_flattened ? name : generator::field_name(name),
             .value = value,
             .guard = guard,
             .is_member = is_flattened},
            type, true);
  }

  // Sets NAME_fields, NAME_scalars and NAME_texts. False if a field is left out.
  bool write(const std::string& name, generator::Pieces& pieces) {
    make_room();
    std::string& declared = pieces[name + "_fields"];
    std::string& scalars = pieces[name + "_scalars"];
    std::string& texts = pieces[name + "_texts"];
    std::set<std::string> taken;
    for (Field& field : fields_) {
      field.name.resize(std::min(field.name.size(), longest_name));
      while (!taken.insert(field.name).second) field.name += '_';
      declared += field.name + ":" + field.code + " ";
      (field.code == "text" ? texts : scalars) +=
          field.guard.empty() ? field.value + ", " : fmt::format("{} ? {} : 0, ", field.guard, field.value);
    }
    scalars = scalars.empty() ? "0" : "(uint64_t[]){" + scalars + "}";
    texts = texts.empty() ? "0" : "(const char*[]){" + texts + "}";
    return is_whole_;
  }

 private:
  struct Field {
    std::string name;
    std::string value;
    std::string guard;
    bool is_member;
    std::string code{};
  };

  void flatten(Field field, const CType& type, bool may_be_text) {
    for (const generator::Member& member : type.members) {
      Field part = field;
      if (!member.name.empty()) part.name += "__" + member.name;
      part.value = fmt::format(fmt::runtime(member.access), field.value);
      // Nothing says which member of a union holds a value.
      flatten(part, member.type, may_be_text && !type.is_union);
    }
    if (!type.members.empty() || type.kind == Kind::nothing) return;

    const bool is_wide = type.size > 4;
    std::string cast = is_wide ? "(uint64_t)" : "(uint32_t)";
    if (type.is_string && may_be_text && text_count_ < max_variable_fields) {
      ++text_count_;
      field.code = "text";
      cast = "(const char*)";
    } else if (type.kind == Kind::pointer || (type.kind == Kind::array && !field.is_member)) {
      field.code = "x64";
      cast = "(uintptr_t)";
    } else if (type.kind == Kind::real) {
      field.code = "f64";
      cast = "hpctrace_bits";
    } else if (type.kind == Kind::signed_integer) {
      field.code = is_wide ? "s64" : type.enumerators.empty() ? "s32" : enumeration_code(type);
    } else if (type.kind == Kind::unsigned_integer) {
      field.code = is_wide ? "u64" : "u32";
    } else {
      is_whole_ = false;
      return;
    }
    field.value = cast + "(" + field.value + ")";
    fields_.push_back(std::move(field));
  }

  // The last members of structs go first, so that a large struct does not push out the arguments after it.
  void make_room() {
    for (const bool only_members : {true, false}) {
      for (std::size_t at = fields_.size(); at-- > 0 && fields_.size() - text_count_ > scalar_room_;) {
        if (fields_[at].code == "text" || (only_members && !fields_[at].is_member)) continue;
        fields_.erase(fields_.begin() + static_cast<std::ptrdiff_t>(at));
        is_whole_ = false;
      }
    }
  }

  std::vector<Field> fields_;
  std::size_t scalar_room_;
  std::size_t text_count_ = 0;
  bool is_whole_ = true;
};

// All pointers are passed alike, which spares us the declarators of arrays and functions.
std::string c_type(const CType& type) {
  return type.kind == Kind::pointer || type.kind == Kind::array ? "void*" : "__typeof__(" + type.spelling + ")";
}

void add_output(FieldList& fields, const generator::Parameter& parameter, const std::string& variable) {
  const CType& pointee = parameter.pointee;
  if (pointee.spelling == "char" || pointee.spelling == "const char") {
    fields.add(parameter.name, {.spelling = "", .kind = Kind::pointer, .is_string = true, .members = {}}, variable);
  } else if (pointee.size > 0) {
    const std::string pointer =
        parameter.type.kind == Kind::array ? c_type(pointee) + "*" : "__typeof__(" + parameter.type.spelling + ")";
    fields.add(parameter.name, pointee, fmt::format("(*({}){})", pointer, variable), variable);
  }
}

}  // namespace

Wrapper plan_wrapper(const generator::Function& function, const Request& request) {
  FieldList enter(2);
  FieldList exit(1);
  exit.add("return_value", function.result, "hpctrace_result");
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  const auto pass = [&](const std::string& type) {
    arguments.push_back(fmt::format("hpctrace_{}", arguments.size()));
    parameters.push_back(type + " " + arguments.back());
  };
  for (const generator::Parameter& parameter : function.parameters) {
    pass(c_type(parameter.type));
    enter.add(parameter.name, parameter.type, arguments.back());
    const auto selects = [&](const OutputRule& rule) { return rule.selects(function.name, parameter.name); };
    if (std::ranges::any_of(request.outputs, selects)) add_output(exit, parameter, arguments.back());
  }
  // "f()" mostly means no arguments, but allows any. So every register that may hold one is passed on.
  for (int i = 0; !function.has_prototype && function.parameters.empty() && i < 16; ++i)
    pass(i < 8 ? "void*" : "double");

  const bool returns = function.result.kind != Kind::nothing;
  Wrapper wrapper{
      .pieces = {{"provider", "hpctrace_" + request.name},
                 {"name", function.name},
                 {"symbol", function.symbol},
                 {"result", c_type(function.result)},
                 {"parameters", parameters.empty() ? "void" : fmt::format("{}", fmt::join(parameters, ", "))},
                 {"arguments", fmt::format("{}", fmt::join(arguments, ", "))},
                 {"keep_result", returns ? c_type(function.result) + " hpctrace_result = " : ""},
                 {"return", returns ? "return hpctrace_result;" : ""}}};
  const bool enter_is_whole = enter.write("enter", wrapper.pieces);
  wrapper.lacks_fields = !exit.write("exit", wrapper.pieces) || !enter_is_whole;
  return wrapper;
}

}  // namespace hpctrace::wrap
