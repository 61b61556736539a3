#include "trace/symbols/branches.hpp"

#include "core/format/record.hpp"

namespace hpctrace {
namespace {

using namespace std::string_view_literals;

// Where an instruction that ends in a displacement points, if the code at `address` begins with `opcode`.
template <class Displacement = std::int32_t>
std::optional<std::uint64_t> operand(std::string_view code, std::uint64_t address, std::string_view opcode) {
  const std::size_t size = opcode.size() + sizeof(Displacement);
  if (code.size() < size || !code.starts_with(opcode)) return std::nullopt;
  return address + size + static_cast<std::uint64_t>(std::int64_t{load<Displacement>(code.data() + opcode.size())});
}

std::optional<Branch> through_slot(const Binary& binary, std::uint64_t from, std::optional<std::uint64_t> slot) {
  const std::string_view name = slot ? binary.import_at(*slot) : "";
  return name.empty() ? std::nullopt : std::optional(Branch{from, name, nullptr});
}

// A PLT entry, with or without control-flow protection.
std::optional<Branch> through_plt(const Binary& binary, std::uint64_t from, std::uint64_t entry) {
  for (const std::string_view jump : {"\xff\x25"sv, "\xf3\x0f\x1e\xfa\xff\x25"sv, "\xf3\x0f\x1e\xfa\xf2\xff\x25"sv}) {
    if (auto found = through_slot(binary, from, operand(binary.code(entry, 16), entry, jump))) return found;
  }
  return std::nullopt;
}

std::optional<Branch> to_address(const Binary& binary, std::uint64_t from, std::optional<std::uint64_t> target) {
  if (!target) return std::nullopt;
  const Binary::Symbol* function = binary.function_at(*target);
  if (function != nullptr)
    return function->address == *target ? std::optional(Branch{from, function->name, function}) : std::nullopt;
  return through_plt(binary, from, *target);
}

}  // namespace

std::optional<Branch> call_before(const Binary& binary, std::uint64_t return_address) {
  const std::uint64_t near = return_address - 5;
  const std::uint64_t far = return_address - 6;
  const auto direct = to_address(binary, near, operand(binary.code(near, 5), near, "\xe8"));
  return direct ? direct : through_slot(binary, far, operand(binary.code(far, 6), far, "\xff\x15"));
}

std::string_view import_of_stub(const Binary& binary, std::uint64_t address) {
  constexpr std::uint64_t alignment = 8;
  const std::optional<Branch> jump = through_plt(binary, address, address / alignment * alignment);
  return jump ? jump->target : "";
}

std::vector<Branch> tail_calls_in(const Binary& binary, const Binary::Symbol& function) {
  std::vector<Branch> found;
  const std::string_view body = binary.code(function.address, function.size);
  for (std::size_t offset = 0; offset < body.size(); ++offset) {
    const std::string_view code = body.substr(offset);
    const std::uint64_t at = function.address + offset;
    const bool is_conditional = code.size() > 1 && code[0] == '\x0f' && (code[1] & 0xf0) == 0x80;
    auto target = operand(code, at, is_conditional ? code.substr(0, 2) : "\xe9");
    if (!target) target = operand<std::int8_t>(code, at, "\xeb");
    const auto branch =
        target ? to_address(binary, at, target) : through_slot(binary, at, operand(code, at, "\xff\x25"));
    if (branch && branch->local_target != &function) found.push_back(*branch);
  }
  return found;
}

}  // namespace hpctrace
