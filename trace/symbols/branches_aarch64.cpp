#include "core/format/record.hpp"
#include "trace/symbols/instruction_sets.hpp"

namespace hpctrace {
namespace aarch64 {
namespace {

constexpr std::size_t width = 4;
constexpr std::uint32_t jump_opcode = 0b000101;
constexpr std::uint32_t call_opcode = 0b100101;

std::uint64_t sign_extended(std::uint64_t value, unsigned bits) {
  const std::uint64_t sign = std::uint64_t{1} << (bits - 1);
  return ((value & (2 * sign - 1)) ^ sign) - sign;
}

// `b` or `bl`. Compilers leave a function by no conditional branch, as linkers cannot extend its reach.
std::vector<Jump> branches_in(std::string_view code, std::uint64_t address, std::uint32_t opcode) {
  std::vector<Jump> found;
  for (std::size_t offset = 0; offset + width <= code.size(); offset += width) {
    const auto word = load<std::uint32_t>(code.data() + offset);
    if (word >> 26 == opcode) found.push_back({address + offset, address + offset + width * sign_extended(word, 26)});
  }
  return found;
}

std::vector<Jump> calls_before(const Binary& binary, std::uint64_t return_address) {
  return branches_in(binary.code(return_address - width, width), return_address - width, call_opcode);
}

std::vector<Jump> jumps_in(std::string_view body, std::uint64_t address) {
  return branches_in(body, address, jump_opcode);
}

// `adrp x16, page` and `ldr x17, [x16, offset]`, perhaps after `bti c`.
std::optional<std::uint64_t> slot_of_stub(const Binary& binary, std::uint64_t address) {
  constexpr std::uint32_t landing_pad = 0xd503'245f;
  constexpr std::uint64_t page_size = 4096;
  std::string_view code = binary.code(address, 3 * width);
  if (code.size() < 3 * width) return std::nullopt;
  if (load<std::uint32_t>(code.data()) == landing_pad) {
    code.remove_prefix(width);
    address += width;
  }
  const auto adrp = load<std::uint32_t>(code.data());
  const auto ldr = load<std::uint32_t>(code.data() + width);
  if ((adrp & 0x9f00'001f) != 0x9000'0010 || (ldr & 0xffc0'03ff) != 0xf940'0211) return std::nullopt;
  const std::uint64_t pages = sign_extended((adrp >> 5 << 2) | (adrp >> 29 & 3), 21);
  return (address / page_size + pages) * page_size + sizeof(std::uint64_t) * (ldr >> 10 & 0xfff);
}

}  // namespace
}  // namespace aarch64

const InstructionSet aarch64_instructions{aarch64::calls_before, aarch64::jumps_in, aarch64::slot_of_stub};

}  // namespace hpctrace
