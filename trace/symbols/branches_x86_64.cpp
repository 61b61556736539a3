#include "core/format/record.hpp"
#include "trace/symbols/instruction_sets.hpp"

namespace hpctrace {
namespace x86_64 {
namespace {

using namespace std::string_view_literals;

// Where an instruction that ends in a displacement points, if the code at `address` begins with `opcode`.
template <class Displacement = std::int32_t>
std::optional<std::uint64_t> operand(std::string_view code, std::uint64_t address, std::string_view opcode) {
  const std::size_t size = opcode.size() + sizeof(Displacement);
  if (code.size() < size || !code.starts_with(opcode)) return std::nullopt;
  return address + size + static_cast<std::uint64_t>(std::int64_t{load<Displacement>(code.data() + opcode.size())});
}

std::vector<Jump> calls_before(const Binary& binary, std::uint64_t return_address) {
  std::vector<Jump> calls;
  const std::uint64_t near = return_address - 5;
  const std::uint64_t far = return_address - 6;
  if (const auto target = operand(binary.code(near, 5), near, "\xe8")) calls.push_back({near, *target});
  if (const auto slot = operand(binary.code(far, 6), far, "\xff\x15")) calls.push_back({far, *slot, true});
  return calls;
}

// It tries every byte rather than decode instructions: stray bytes hardly ever spell a jump to a function's start.
std::vector<Jump> jumps_in(std::string_view body, std::uint64_t address) {
  std::vector<Jump> jumps;
  for (std::size_t offset = 0; offset < body.size(); ++offset) {
    const std::string_view code = body.substr(offset);
    const std::uint64_t at = address + offset;
    const bool is_conditional = code.size() > 1 && code[0] == '\x0f' && (code[1] & 0xf0) == 0x80;
    auto target = operand(code, at, is_conditional ? code.substr(0, 2) : "\xe9");
    if (!target) target = operand<std::int8_t>(code, at, "\xeb");
    if (target) jumps.push_back({at, *target});
    if (const auto slot = operand(code, at, "\xff\x25")) jumps.push_back({at, *slot, true});
  }
  return jumps;
}

// With or without control-flow protection.
std::optional<std::uint64_t> slot_of_stub(const Binary& binary, std::uint64_t address) {
  for (const std::string_view jump : {"\xff\x25"sv, "\xf3\x0f\x1e\xfa\xff\x25"sv, "\xf3\x0f\x1e\xfa\xf2\xff\x25"sv}) {
    if (const auto slot = operand(binary.code(address, 16), address, jump)) return slot;
  }
  return std::nullopt;
}

}  // namespace
}  // namespace x86_64

const InstructionSet x86_64_instructions{x86_64::calls_before, x86_64::jumps_in, x86_64::slot_of_stub};

}  // namespace hpctrace
