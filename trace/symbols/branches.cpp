#include "trace/symbols/branches.hpp"

#include "trace/symbols/instruction_sets.hpp"

namespace hpctrace {
namespace {

const InstructionSet* instruction_set_of(const Binary& binary) {
  return binary.machine() == EM_X86_64    ? &x86_64_instructions
         : binary.machine() == EM_AARCH64 ? &aarch64_instructions
                                          : nullptr;
}

std::optional<Branch> through_slot(const Binary& binary, std::uint64_t from, std::optional<std::uint64_t> slot) {
  const std::string_view name = slot ? binary.import_at(*slot) : "";
  return name.empty() ? std::nullopt : std::optional(Branch{from, name, nullptr});
}

std::optional<Branch> resolve(const Binary& binary, const Jump& jump) {
  if (jump.is_through_slot) return through_slot(binary, jump.from, jump.to);
  const Binary::Symbol* function = binary.function_at(jump.to);
  if (function != nullptr)
    return function->address == jump.to ? std::optional(Branch{jump.from, function->name, function}) : std::nullopt;
  return through_slot(binary, jump.from, instruction_set_of(binary)->slot_of_stub(binary, jump.to));
}

}  // namespace

bool knows_branches_of(const Binary& binary) { return instruction_set_of(binary) != nullptr; }

std::optional<Branch> call_before(const Binary& binary, std::uint64_t return_address) {
  for (const Jump& call : instruction_set_of(binary)->calls_before(binary, return_address)) {
    if (auto found = resolve(binary, call)) return found;
  }
  return std::nullopt;
}

std::string_view import_of_stub(const Binary& binary, std::uint64_t address) {
  constexpr std::uint64_t alignment = 8;
  const InstructionSet* set = instruction_set_of(binary);
  if (set == nullptr) return {};
  const auto slot = set->slot_of_stub(binary, address / alignment * alignment);
  return slot ? binary.import_at(*slot) : "";
}

std::vector<Branch> tail_calls_in(const Binary& binary, const Binary::Symbol& function) {
  std::vector<Branch> found;
  const InstructionSet* set = instruction_set_of(binary);
  if (set == nullptr) return found;
  for (const Jump& jump : set->jumps_in(binary.code(function.address, function.size), function.address)) {
    const std::optional<Branch> branch = resolve(binary, jump);
    if (branch && branch->local_target != &function) found.push_back(*branch);
  }
  return found;
}

}  // namespace hpctrace
