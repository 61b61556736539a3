#include "trace/symbols/unit_functions.hpp"

#include <cxxabi.h>
#include <dwarf.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace hpctrace {
namespace {

// Null if the compiler made the function up.
const char* source_name(Dwarf_Die* function) {
  const char* name = dwarf_diename(function);
  return name != nullptr && *name != '\0' && *name != '.' ? name : nullptr;
}

}  // namespace

std::string plain_name(std::string_view symbol) {
  std::string name(symbol.substr(0, symbol.find('.')));
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return name;
  name = demangled.get();
  constexpr std::string_view noise = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(noise)) != std::string::npos;) name.erase(at, noise.size());
  return name.substr(0, name.find('('));
}

UnitFunctions::UnitFunctions(Dwarf_Die* unit) {
  add_children(unit, nullptr);
  const auto add_beginning = [](Dwarf_Die* function, void* self) {
    const char* name = source_name(function);
    const char* file = dwarf_decl_file(function);
    if (int line = 0; name != nullptr && dwarf_decl_line(function, &line) == 0 && line > 0)
      static_cast<UnitFunctions*>(self)->beginnings_.try_emplace({file != nullptr ? file : "", line}, name);
    return int{DWARF_CB_OK};
  };
  dwarf_getfuncs(unit, add_beginning, this, 0);
}

void UnitFunctions::add_children(Dwarf_Die* scope, const char* outer) {
  Dwarf_Die child{};
  for (int last = dwarf_child(scope, &child); last == 0; last = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if (!is_function && tag != DW_TAG_lexical_block && tag != DW_TAG_namespace && tag != DW_TAG_module) continue;
    const char* name = is_function ? source_name(&child) : nullptr;
    add_children(&child, name != nullptr ? name : outer);
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0; name != nullptr && (at = dwarf_ranges(&child, at, &base, &begin, &end)) > 0;)
      add_unclaimed(begin, {end, name, child, outer});
  }
}

// Inner functions come first, so each gets only what those have left.
void UnitFunctions::add_unclaimed(std::uint64_t begin, Range range) {
  auto next = ranges_.upper_bound(begin);
  if (next != ranges_.begin()) begin = std::max(begin, std::prev(next)->second.end);
  for (; next != ranges_.end() && next->first < range.end; begin = (next++)->second.end) {
    if (begin < next->first) ranges_.emplace_hint(next, begin, range)->second.end = next->first;
  }
  if (begin < range.end) ranges_.emplace_hint(next, begin, range);
}

const UnitFunctions::Range* UnitFunctions::range_at(std::uint64_t address) const {
  auto found = ranges_.upper_bound(address);
  return found != ranges_.begin() && address < (--found)->second.end ? &found->second : nullptr;
}

std::string UnitFunctions::holding(std::uint64_t address) const {
  const Range* range = range_at(address);
  return range != nullptr ? plain_name(range->name) : "";
}

std::optional<SourceLine> UnitFunctions::inlined_call(std::uint64_t address) const {
  const Range* range = range_at(address);
  if (range == nullptr || range->outer == nullptr) return std::nullopt;
  Dwarf_Die call = range->die;
  Dwarf_Die unit{};
  Dwarf_Attribute attribute{};
  Dwarf_Files* files = nullptr;
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  if (dwarf_formudata(dwarf_attr(&call, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&call, DW_AT_call_line, &attribute), &line) != 0 || line == 0 ||
      dwarf_getsrcfiles(dwarf_diecu(&call, &unit, nullptr, nullptr), &files, nullptr) != 0) {
    return std::nullopt;
  }
  const char* path = dwarf_filesrc(files, file, nullptr, nullptr);
  if (path == nullptr) return std::nullopt;
  return SourceLine{.function = plain_name(range->outer), .file = path, .line = static_cast<int>(line)};
}

std::string UnitFunctions::above(std::string_view file, int line) const {
  std::pair<int, const char*> best{0, ""};
  for (const std::string_view named : {file, std::string_view()}) {
    auto found = beginnings_.upper_bound({named, line});
    if (found != beginnings_.begin() && (--found)->first.first == named && found->first.second > best.first)
      best = {found->first.second, found->second};
  }
  return plain_name(best.second);
}

}  // namespace hpctrace
