#include "trace/symbols/dwarf_names.hpp"

#include <dwarf.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace hpctrace {
namespace {

std::optional<Dwarf_Die> referred(Dwarf_Die entry, unsigned attribute_name) {
  Dwarf_Attribute attribute{};
  if (dwarf_formref_die(dwarf_attr(&entry, attribute_name, &attribute), &entry) == nullptr) return std::nullopt;
  return entry;
}

std::string_view text_in(Dwarf_Die entry, unsigned attribute_name) {
  Dwarf_Attribute attribute{};
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, attribute_name, &attribute));
  return text != nullptr ? text : "";
}

// Follows references, of which damaged data may make a circle.
Dwarf_Die last_referred(Dwarf_Die entry, std::initializer_list<unsigned> attribute_names) {
  constexpr int longest_chain = 4;
  for (int i = 0; i < longest_chain; ++i) {
    for (const unsigned name : attribute_names) entry = referred(entry, name).value_or(entry);
  }
  return entry;
}

bool any_child(Dwarf_Die entry, const auto& test) {
  for (int last = dwarf_child(&entry, &entry); last == 0; last = dwarf_siblingof(&entry, &entry)) {
    if (test(entry)) return true;
  }
  return false;
}

// Outermost first, without the unit. Entries lie in order, so only one child of each can hold it.
std::vector<Dwarf_Die> scopes_around(Dwarf_Die entry) {
  std::vector<Dwarf_Die> scopes;
  Dwarf_Die scope{};
  if (dwarf_diecu(&entry, &scope, nullptr, nullptr) == nullptr) return {};
  while (dwarf_child(&scope, &scope) == 0) {
    for (Dwarf_Die next{}; dwarf_siblingof(&scope, &next) == 0 && next.addr <= entry.addr;) scope = next;
    if (scope.addr == entry.addr) return scopes;
    scopes.push_back(scope);
  }
  return {};
}

bool is_class(Dwarf_Die entry) {
  const int tag = dwarf_tag(&entry);
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

// A pointer to a function, or a template's argument that can be called and gives nothing back, unlike an array's class.
bool is_code(Dwarf_Die parameter) {
  const int kind = dwarf_tag(&parameter);
  if (kind != DW_TAG_formal_parameter && kind != DW_TAG_template_type_parameter) return false;
  std::optional<Dwarf_Die> type = referred(parameter, DW_AT_type);
  if (!type || dwarf_peel_type(&*type, &*type) != 0) return false;
  if (dwarf_tag(&*type) == DW_TAG_pointer_type) {
    type = referred(*type, DW_AT_type);
    return type && dwarf_peel_type(&*type, &*type) == 0 && dwarf_tag(&*type) == DW_TAG_subroutine_type;
  }
  if (kind != DW_TAG_template_type_parameter || !is_class(*type)) return false;
  return dwarf_diename(&*type) == nullptr || any_child(*type, [](Dwarf_Die member) {
           return text_in(member, DW_AT_name).starts_with("operator()") && dwarf_hasattr(&member, DW_AT_type) == 0;
         });
}

bool is_written_in(Dwarf_Die entry, std::initializer_list<int> languages) {
  Dwarf_Die unit{};
  const int language = dwarf_srclang(dwarf_diecu(&entry, &unit, nullptr, nullptr));
  return std::find(languages.begin(), languages.end(), language) != languages.end();
}

std::string_view without_arguments(std::string_view name) {
  if (name.starts_with("operator<")) return name.substr(0, name.find_first_not_of("<=>", name.find('<')));
  return name.substr(0, name.find('<'));
}

// GCC gives no symbol for what only one file can call, such as a lambda.
std::string name_by_scopes(Dwarf_Die declaration, std::string_view own, int depth);

FunctionName entry_name(Dwarf_Die function, int depth) {
  const std::string_view own = text_in(function, DW_AT_name);
  std::string_view symbol = text_in(function, DW_AT_linkage_name);
  if (symbol.empty()) symbol = text_in(function, DW_AT_MIPS_linkage_name);
  const Dwarf_Die declaration = last_referred(function, {DW_AT_abstract_origin, DW_AT_specification});
  const bool is_fortran = is_written_in(
      declaration, {DW_LANG_Fortran77, DW_LANG_Fortran90, DW_LANG_Fortran95, DW_LANG_Fortran03, DW_LANG_Fortran08});
  const bool is_c = is_written_in(declaration, {DW_LANG_C, DW_LANG_C89, DW_LANG_C99, DW_LANG_C11});

  FunctionName name = name_of_symbol(symbol.empty() ? own : symbol, is_fortran);
  if (name.is_outlined || symbol.starts_with("_Z") || own.empty()) return name;
  // An assembler's label may differ from the name, and Fortran's main program has a symbol that says nothing.
  if (is_fortran || is_c) return name_of_symbol(own, false);
  return {.text = name_by_scopes(declaration, without_arguments(own), depth),
          .takes_code = own.find("lambda") != std::string_view::npos};
}

std::string name_by_scopes(Dwarf_Die declaration, std::string_view own, int depth) {
  constexpr int deepest = 8;
  std::string name;
  bool is_lambda = false;
  for (Dwarf_Die scope : scopes_around(declaration)) {
    const std::string_view part = without_arguments(text_in(scope, DW_AT_name));
    is_lambda = is_class(scope) && part.empty();
    if (dwarf_tag(&scope) == DW_TAG_subprogram && depth < deepest) {
      name = entry_name(scope, depth + 1).text + "::";
    } else if (!part.empty() && dwarf_tag(&scope) != DW_TAG_module) {
      name.append(part).append("::");
    }
  }
  return name.append(is_lambda && (own == "operator()" || own == "_FUN") ? lambda_name : own);
}

}  // namespace

FunctionName name_of_entry(Dwarf_Die function) {
  FunctionName name = entry_name(function, 0);
  if (!name.text.ends_with(lambda_name))
    name.takes_code = name.takes_code || any_child(last_referred(function, {DW_AT_abstract_origin}), is_code);
  return name;
}

}  // namespace hpctrace
