#include "core/stacks/unwind/registers.hpp"

#include <algorithm>

namespace hpctrace::unwind {
namespace {

// The DW_OP_ operations that work on two values.
std::optional<Word> combine(Word code, Word left, Word right) {
  const auto order = static_cast<std::intptr_t>(left) <=> static_cast<std::intptr_t>(right);
  switch (code) {
    case 0x1a: return left & right;
    case 0x1c: return left - right;
    case 0x1e: return left * right;
    case 0x21: return left | right;
    case 0x22: return left + right;
    case 0x24: return left << right % 64;
    case 0x25: return left >> right % 64;
    case 0x26: return static_cast<Word>(static_cast<std::intptr_t>(left) >> right % 64);
    case 0x27: return left ^ right;
    case 0x29: return std::is_eq(order);
    case 0x2a: return std::is_gteq(order);
    case 0x2b: return std::is_gt(order);
    case 0x2c: return std::is_lteq(order);
    case 0x2d: return std::is_lt(order);
    case 0x2e: return std::is_neq(order);
    default: return std::nullopt;
  }
}

// It has no branches, so it always ends. Linkers and compilers write none here.
class Evaluation {
 public:
  Evaluation(const Registers& registers, Memory& memory) : registers_(registers), memory_(memory) {}

  std::optional<Word> run(DwarfBytes in, std::optional<Word> first) {
    if (first) push(first);
    while (in.has_more() && !has_failed_) execute(in.byte(), in);
    const Word result = pop();
    return has_failed_ || in.is_bad() ? std::nullopt : std::optional(result);
  }

 private:
  void push(std::optional<Word> value) {
    has_failed_ = has_failed_ || !value || size_ == stack_.size();
    if (value && !has_failed_) stack_[size_++] = *value;
  }
  Word pop() {
    has_failed_ = has_failed_ || size_ == 0;
    return has_failed_ ? 0 : stack_[--size_];
  }
  void pick(Word depth) { push(depth < size_ ? std::optional(stack_[size_ - 1 - depth]) : std::nullopt); }
  void push_register(Word number, DwarfBytes& in) {
    push(registers_.locate(number).value(memory_));
    push(pop() + in.sleb());
  }

  void execute(Word code, DwarfBytes& in) {
    if (code >= 0x30 && code < 0x50) return push(code - 0x30);               // lit
    if (code >= 0x70 && code < 0x90) return push_register(code - 0x70, in);  // breg
    switch (code) {
      case 0x06: return push(memory_.read(pop()));  // deref
      case 0x08: return push(in.byte());            // const
      case 0x09: return push(in.fixed<std::int8_t>());
      case 0x0a: return push(in.fixed<std::uint16_t>());
      case 0x0b: return push(in.fixed<std::int16_t>());
      case 0x0c: return push(in.fixed<std::uint32_t>());
      case 0x0d: return push(in.fixed<std::int32_t>());
      case 0x0e:
      case 0x0f: return push(in.fixed<Word>());
      case 0x10: return push(in.uleb());
      case 0x11: return push(in.sleb());
      case 0x12: return pick(0);                       // dup
      case 0x13: return static_cast<void>(pop());      // drop
      case 0x14: return pick(1);                       // over
      case 0x15: return pick(in.byte());               // pick
      case 0x1f: return push(-pop());                  // neg
      case 0x20: return push(~pop());                  // not
      case 0x23: return push(pop() + in.uleb());       // plus_uconst
      case 0x92: return push_register(in.uleb(), in);  // bregx
      case 0x96: return;                               // nop
      default: {
        const Word right = pop();
        return push(combine(code, pop(), right));
      }
    }
  }

  const Registers& registers_;
  Memory& memory_;
  std::array<Word, 16> stack_{};
  std::size_t size_ = 0;
  bool has_failed_ = false;
};

Register place_in_context(Word context, Word number) {
  const std::optional<Word> offset =
      number <= program_counter ? offset_in_context(static_cast<unsigned>(number)) : std::nullopt;
  return offset && context != 0 ? Register{Register::saved, context + *offset} : Register{};
}

}  // namespace

std::optional<Registers> Registers::in_context(Word context, Memory& memory) noexcept {
  const std::optional<Word> pc = place_in_context(context, program_counter).value(memory);
  const std::optional<Word> sp = place_in_context(context, stack_pointer).value(memory);
  if (!pc || !sp) return std::nullopt;
  Registers registers{.pc = *pc, .sp = *sp, .context = context};
  for (std::size_t column = has_link_register ? link_column : frame_column; column < stack_column; ++column)
    registers.followed[column] = place_in_context(context, followed_registers[column]);
  return registers;
}

Register Registers::locate(Word number) const noexcept {
  if (number == stack_pointer) return {Register::known, sp};
  if (number == program_counter) return {Register::known, pc};
  const auto* found = std::ranges::find(followed_registers, number);
  return found != followed_registers.end() ? followed[found - followed_registers.begin()]
                                           : place_in_context(context, number);
}

std::optional<Word> Registers::evaluate(DwarfBytes expression, std::optional<Word> cfa, Memory& memory) const noexcept {
  return Evaluation(*this, memory).run(expression, cfa);
}

}  // namespace hpctrace::unwind
