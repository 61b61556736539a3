// Finds the caller of code that has no unwind information.
#include "core/stacks/unwind/walk.hpp"

namespace hpctrace::unwind {

// A stack is full of the return addresses of calls that are long over. One counts only if its call can have led to
// code without unwind information, and if all that lies above it is in order.
class Walk::Search {
 public:
  explicit Search(Walk& walk) : walk_(walk), memory_(*walk.memory_), callee_(walk.registers_) {}

  bool run() {
    constexpr Word near = 256, far = Word{160} << 10;
    if (has_link_register && callee_.context != 0 && accepts(callee_.followed[link_column], callee_.sp)) return true;
    if (scan(callee_.sp, near)) return true;
    // A kernel that aligns a buffer on the stack keeps its old stack pointer in a register.
    std::array<Word, 2> kept{callee_.followed[base_column].value(memory_).value_or(0),
                             callee_.followed[frame_column].value(memory_).value_or(0)};
    if (kept[0] > kept[1]) std::swap(kept[0], kept[1]);
    for (const Word address : kept) {
      if (address > callee_.sp && scan(address, near)) return true;
    }
    return scan(callee_.sp + near, far);
  }

 private:
  bool scan(Word from, Word size) {
    for (Word slot = from & -sizeof(Word); slot < from + size && steps_left_ > 0; slot += sizeof(Word)) {
      const std::optional<Word> word = memory_.peek(slot);
      if (!word) return false;
      // Nearly all else is a small integer or a floating-point number.
      const Word address = without_signature(*word);
      if (address >> 16 != 0 && address >> 48 == 0 && accepts_slot(slot)) return true;
    }
    return false;
  }

  bool accepts_slot(Word slot) {
    if (!has_link_register) return accepts({Register::saved, slot}, slot + sizeof(Word));
    // The return address may lie anywhere in the frame, whose size is a multiple of 16.
    constexpr Word alignment = 16, largest_rest = 256;
    for (Word sp = (slot + alignment) & -alignment; sp < slot + largest_rest; sp += alignment) {
      if (accepts({Register::saved, slot}, sp)) return true;
    }
    return false;
  }

  bool can_lead_here(Word return_address) {
    --steps_left_;
    if (find_module(return_address, memory_) == nullptr) return false;
    const std::optional<CallInstruction> call = call_before(return_address, memory_);
    return call && (!call->target || is_import_stub(*call->target, memory_) ||
                    rule_at(*call->target, memory_).kind == Rule::none);
  }

  bool accepts(Register return_address, Word sp) {
    if (!can_lead_here(without_signature(return_address.value(memory_).value_or(0)))) return false;
    Registers caller{.sp = sp, .followed = callee_.followed};
    caller.followed[link_column] = return_address;
    if (takes(caller)) return true;
    // The code may have saved its caller's frame pointer, and used the register for something else.
    constexpr Word saved_registers = 24;
    for (Word slot = sp - sizeof(Word); slot >= callee_.sp && sp - slot <= saved_registers * sizeof(Word);
         slot -= sizeof(Word)) {
      caller.followed[frame_column] = {Register::saved, slot};
      const Word saved = memory_.peek(slot).value_or(0);
      if (saved >= sp && saved - sp < Word{1} << 32 && takes(caller)) return true;
    }
    return false;
  }

  bool takes(const Registers& caller) {
    Walk moved = walk_;
    if (moved.move_to(caller) != Step::moved) return false;
    Walk trial = moved;
    Step last = Step::moved;
    while (last == Step::moved && --steps_left_ > 0) last = step_or_follow_frame_pointer(trial);
    if (last == Step::thread_start) walk_ = moved;
    return last == Step::thread_start;
  }

  // More callers may lack unwind information, and yet keep frame pointers.
  Step step_or_follow_frame_pointer(Walk& trial) {
    const Step step = trial.step();
    const Word frame =
        step == Step::no_unwind_information ? trial.registers_.followed[frame_column].value(memory_).value_or(0) : 0;
    if (frame == 0) return step;
    Registers caller{.sp = frame + 2 * sizeof(Word)};
    caller.followed[frame_column] = {Register::saved, frame};
    caller.followed[link_column] = {Register::saved, frame + sizeof(Word)};
    return trial.move_to(caller);
  }

  Walk& walk_;
  Memory& memory_;
  const Registers callee_;
  int steps_left_ = 2000;
};

bool Walk::guess() noexcept { return Search(*this).run(); }

}  // namespace hpctrace::unwind
