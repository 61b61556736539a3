#include "core/stacks/unwind/machine.hpp"

namespace hpctrace::unwind {

#if defined(__x86_64__)

namespace {

// Of `call *operand`, from the two bytes after its opcode; 0 if it is another instruction.
unsigned indirect_call_length(unsigned modrm, unsigned sib) {
  if ((modrm >> 3 & 7) != 2) return 0;
  const unsigned mode = modrm >> 6;
  if (mode == 3) return 2;
  const bool has_sib = (modrm & 7) == 4;
  const bool lacks_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
  return 2 + (has_sib ? 1 : 0) + (mode == 1 ? 1 : 0) + (mode == 2 || lacks_base ? 4 : 0);
}

}  // namespace

std::optional<CallInstruction> call_before(Word return_address, Memory& memory) noexcept {
  const auto bytes = memory.peek_as<Word>(return_address - sizeof(Word));
  if (!bytes) return std::nullopt;
  const auto back = [&](unsigned count) {
    return count == 0 ? 0 : static_cast<unsigned>(*bytes >> (64 - 8 * count) & 0xff);
  };
  if (back(6) == 0xff && back(5) == 0x15) return CallInstruction{.target = {}, .is_import = true};
  // No module has 256 MiB of code, so a longer distance is the end of some other instruction.
  const auto distance = static_cast<std::int32_t>(*bytes >> 32);
  if (back(5) == 0xe8 && (distance >> 28 == 0 || distance >> 28 == -1))
    return CallInstruction{.target = return_address + static_cast<Word>(distance)};
  for (unsigned length = 2; length < 8; ++length) {
    if (back(length) == 0xff && indirect_call_length(back(length - 1), back(length - 2)) == length)
      return CallInstruction{};
  }
  return std::nullopt;
}

bool is_import_stub(Word address, Memory& memory) noexcept {
  constexpr Word endbr64 = 0xfa1e0ff3, bnd = 0xf2, jump_through_slot = 0x25ff;
  Word code = memory.peek_as<Word>(address).value_or(0);
  if ((code & 0xffffffff) == endbr64) code >>= 32;
  if ((code & 0xff) == bnd) code >>= 8;
  return (code & 0xffff) == jump_through_slot;
}

// Here that code is libc's, which marks it.
bool is_signal_return(Word /*address*/, Memory& /*memory*/) noexcept { return false; }

#else

std::optional<CallInstruction> call_before(Word return_address, Memory& memory) noexcept {
  const std::uint32_t code = memory.peek_as<std::uint32_t>(return_address - 4).value_or(0);
  if (code >> 26 == 0x25) {  // bl
    const auto distance = static_cast<std::int32_t>(code << 6) >> 4;
    return CallInstruction{.target = return_address - 4 + static_cast<Word>(distance)};
  }
  if ((code & 0xfefff000) == 0xd63f0000) return CallInstruction{};  // blr, with or without authentication
  return std::nullopt;
}

bool is_import_stub(Word address, Memory& memory) noexcept {
  constexpr std::uint32_t bti = 0xd503245f, adrp_x16 = 0x90000010;
  if (memory.peek_as<std::uint32_t>(address) == bti) address += 4;
  return (memory.peek_as<std::uint32_t>(address).value_or(0) & 0x9f00001f) == adrp_x16;
}

bool is_signal_return(Word address, Memory& memory) noexcept {
  constexpr Word sigreturn_call = 0xd4000001'd2801168;  // mov x8, #139; svc #0
  return memory.peek_as<Word>(address) == sigreturn_call;
}

#endif

}  // namespace hpctrace::unwind
