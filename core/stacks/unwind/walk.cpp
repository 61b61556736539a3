#include "core/stacks/unwind/walk.hpp"

namespace hpctrace::unwind {
namespace {

Register follow(const Recipe& recipe, unsigned number, const Registers& callee, Word cfa, Memory& memory) {
  const auto as = [](Register::Kind kind, std::optional<Word> word) {
    return word ? Register{kind, *word} : Register{};
  };
  switch (recipe.kind) {
    case Recipe::unchanged: return number == stack_pointer ? Register{Register::known, cfa} : callee.locate(number);
    case Recipe::at_offset: return {Register::saved, cfa + recipe.offset};
    case Recipe::is_offset: return {Register::known, cfa + recipe.offset};
    case Recipe::is_register: return callee.locate(recipe.source);
    case Recipe::at_expression: return as(Register::saved, callee.evaluate(recipe.expression, cfa, memory));
    case Recipe::is_expression: return as(Register::known, callee.evaluate(recipe.expression, cfa, memory));
    default: return {};
  }
}

}  // namespace

std::optional<Registers> Walk::caller_by_offsets() const noexcept {
  const std::optional<Word> base = registers_.locate(rule_.cfa_register).value(*memory_);
  if (!base) return std::nullopt;
  Registers caller{.sp = *base + static_cast<Word>(rule_.cfa_offset), .followed = registers_.followed};
  for (std::size_t column = 0; column < stack_column; ++column) {
    if (rule_.saved[column] != 0)
      caller.followed[column] = {Register::saved, caller.sp + static_cast<Word>(rule_.saved[column])};
  }
  return caller;
}

std::optional<Registers> Walk::caller_by_row() const noexcept {
  const Module* module = find_module(registers_.instruction(), *memory_);
  const std::optional<Row> row = module != nullptr ? row_at(*module, registers_.instruction(), *memory_) : std::nullopt;
  if (!row) return std::nullopt;
  const bool is_computed = row->cfa.kind == Recipe::is_expression;
  const std::optional<Word> base = is_computed ? registers_.evaluate(row->cfa.expression, std::nullopt, *memory_)
                                               : registers_.locate(row->cfa.source).value(*memory_);
  if (!base) return std::nullopt;
  const auto in_caller = [&](std::size_t column) {
    return follow(row->registers[column], followed_registers[column], registers_,
                  *base + (is_computed ? 0 : row->cfa.offset), *memory_);
  };
  return Registers{.sp = in_caller(stack_column).value(*memory_).value_or(0),
                   .followed = {in_caller(link_column), in_caller(frame_column), in_caller(base_column)}};
}

Step Walk::move_to(std::optional<Registers> caller) noexcept {
  if (!caller) return Step::bad_stack;
  if (caller->context == 0) {
    // Only a frame that was interrupted can have no size, and only the sampler's may come from another stack.
    const bool goes_up = caller->sp >= registers_.sp + (registers_.context != 0 ? 0 : 1);
    if (!goes_up && (rule_.module == 0 || module_numbered(rule_.module).role != Role::wrapper)) return Step::bad_stack;
    const std::optional<Word> return_address = std::exchange(caller->followed[link_column], {}).value(*memory_);
    if (!return_address) return Step::bad_stack;
    caller->pc = without_signature(*return_address);
  }
  registers_ = *caller;
  rule_ = rule_at(registers_.instruction(), *memory_);
  return Step::moved;
}

Step Walk::step() noexcept {
  switch (rule_.kind) {
    case Rule::outermost: return Step::thread_start;
    case Rule::signal_return: return move_to(Registers::in_context(registers_.sp + signal_context_offset, *memory_));
    case Rule::offsets: return move_to(caller_by_offsets());
    case Rule::general: return move_to(caller_by_row());
    case Rule::none: break;
  }
  if (rule_.module == 0) return Step::unknown_code;
  // The dynamic linker's entry, which runs the constructors, is not marked as outermost.
  const bool is_entry = registers_.context == 0 && module_numbered(rule_.module).is_dynamic_linker;
  return is_entry ? Step::thread_start : Step::no_unwind_information;
}

}  // namespace hpctrace::unwind
