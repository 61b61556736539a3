#include "trace/symbols/unit_functions.hpp"

#include <dwarf.h>

#include <algorithm>

#include "trace/symbols/dwarf_names.hpp"

namespace hpctrace {

UnitFunctions::UnitFunctions(Dwarf_Die unit) : unit_(unit) { add_children(unit, nullptr, 0); }

void UnitFunctions::add_children(Dwarf_Die entry, Scope* outer, int depth) {
  constexpr int deepest = 256;
  for (int last = dwarf_child(&entry, &entry); last == 0 && depth < deepest; last = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    // GCC puts a lambda's code in its class, inside the function.
    const bool is_local_class = outer != nullptr && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module || is_local_class)
      add_children(entry, outer, depth + 1);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) continue;
    Scope& scope = scopes_.emplace_back(Scope{entry, outer, tag == DW_TAG_inlined_subroutine && outer != nullptr});
    add_children(entry, &scope, depth + 1);
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &begin, &end)) > 0;) {
      // The linker moves the code that it drops to address 0.
      if (begin != 0) add_unclaimed(begin, {end, &scope});
    }
  }
}

// Inner functions come first, so each gets only what those have left.
void UnitFunctions::add_unclaimed(std::uint64_t begin, Range range) {
  auto next = ranges_.upper_bound(begin);
  const auto claim = [&](std::uint64_t end) {
    if (begin >= end) return;
    ranges_.emplace_hint(next, begin, Range{end, range.scope});
    range.scope->own_bytes += end - begin;
  };
  if (next != ranges_.begin()) begin = std::max(begin, std::prev(next)->second.end);
  for (; next != ranges_.end() && next->first < range.end; begin = (next++)->second.end) claim(next->first);
  claim(range.end);
}

CodeFrames UnitFunctions::frames_at(std::uint64_t address, const SourceLine& line) {
  auto range = ranges_.upper_bound(address);
  if (range == ranges_.begin() || address >= (--range)->second.end) return {};
  CodeFrames frames;
  SourceLine at = line;
  for (Scope* scope = range->second.scope;; scope = scope->outer) {
    const FunctionName& name = name_of(*scope, at);
    // Clang nests a body in several functions of its own making.
    if (frames.empty() || !frames.back().is_outlined || !name.is_outlined) {
      at.function = name.text;
      frames.emplace_back(CodeFrame{at, 0, name.is_outlined}).weigh(scope->own_bytes, name.takes_code);
    }
    if (!scope->is_inlined) break;
    at = call_of(*scope);
    if (at.line == 0) at = {.function = {}, .file = line.line == 0 ? line.file : std::string()};
  }
  std::ranges::reverse(frames);
  return frames;
}

const FunctionName& UnitFunctions::name_of(Scope& scope, const SourceLine& line) {
  if (scope.name) return *scope.name;
  FunctionName name = name_of_entry(scope.entry);
  if (name.is_outlined && !scope.is_inlined && scope.outer != nullptr) {
    name.text = name_of(*scope.outer, line).text;
  } else if (name.is_outlined && name.text.empty()) {
    int first_line = 0;
    const char* file = dwarf_decl_file(&scope.entry);
    const bool is_declared = file != nullptr && dwarf_decl_line(&scope.entry, &first_line) == 0 && first_line > 0;
    name.text = is_declared ? function_above(file, first_line) : function_above(line.file, line.line);
  }
  return scope.name.emplace(std::move(name));
}

SourceLine UnitFunctions::call_of(Scope& inlined) {
  Dwarf_Attribute attribute{};
  Dwarf_Files* files = nullptr;
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  if (dwarf_formudata(dwarf_attr(&inlined.entry, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&inlined.entry, DW_AT_call_line, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(&unit_, &files, nullptr) != 0) {
    return {};
  }
  const char* path = dwarf_filesrc(files, file, nullptr, nullptr);
  return path == nullptr ? SourceLine{} : SourceLine{.function = {}, .file = path, .line = static_cast<int>(line)};
}

// For a task's body, whose name says nothing: the last function of the file that begins before the line.
std::string UnitFunctions::function_above(std::string_view file, int line) {
  if (beginnings_.empty()) {
    for (Scope& scope : scopes_) {
      const char* name = dwarf_diename(&scope.entry);
      const char* path = dwarf_decl_file(&scope.entry);
      int first = 0;
      if (name != nullptr && !std::string_view(name).starts_with("operator()") &&
          std::string_view(name).find(".omp") == std::string_view::npos && dwarf_decl_line(&scope.entry, &first) == 0)
        beginnings_.try_emplace({path != nullptr ? path : "", first}, scope.entry);
    }
  }
  std::pair<int, const Dwarf_Die*> best{0, nullptr};
  for (const std::string_view named : {file, std::string_view()}) {
    auto found = beginnings_.upper_bound({named, line});
    if (found != beginnings_.begin() && (--found)->first.first == named && found->first.second > best.first)
      best = {found->first.second, &found->second};
  }
  return best.second != nullptr ? name_of_entry(*best.second).text : "";
}

}  // namespace hpctrace
