#include "core/stacks/unwind/rules.hpp"

#include <bit>

namespace hpctrace::unwind {
namespace {

using RuleWords = std::array<Word, 3>;

// It needs no lock: the tag also covers the rule, so one that two writers have mixed is a miss.
struct alignas(32) CachedRule {
  std::atomic<Word> tag;
  std::array<std::atomic<Word>, std::tuple_size_v<RuleWords>> words;
};
constexpr unsigned rule_cache_bits = 12;
constinit std::array<CachedRule, 1 << rule_cache_bits> rule_cache{};

constexpr Word odd_factor = 0x9e37'79b9'7f4a'7c15;

Word tag_of(Word instruction, std::uint32_t epoch, const RuleWords& words) {
  Word tag = (instruction * odd_factor) ^ epoch;
  for (const Word word : words) tag = (std::rotl(tag, 29) ^ word) * odd_factor;
  return tag;
}

bool is_small(Word offset) { return static_cast<Word>(static_cast<std::int32_t>(offset)) == offset; }

Rule rule_of(const Row& row, ModuleId module) {
  if (row.is_signal_return) return {.kind = Rule::signal_return, .module = module};
  if (row.registers[link_column].kind == Recipe::undefined) return {.kind = Rule::outermost, .module = module};
  Rule rule{.kind = Rule::offsets,
            .cfa_register = static_cast<std::uint8_t>(row.cfa.source),
            .module = module,
            .cfa_offset = static_cast<std::int32_t>(row.cfa.offset)};
  bool is_plain = row.cfa.kind == Recipe::is_register && row.cfa.source <= program_counter &&
                  is_small(row.cfa.offset) && row.registers[stack_column].kind == Recipe::unchanged;
  for (std::size_t column = 0; column < stack_column; ++column) {
    const Recipe& recipe = row.registers[column];
    rule.saved[column] = static_cast<std::int32_t>(recipe.offset);
    is_plain = is_plain && (recipe.kind == Recipe::unchanged ||
                            (recipe.kind == Recipe::at_offset && recipe.offset != 0 && is_small(recipe.offset)));
  }
  return is_plain ? rule : Rule{.kind = Rule::general, .module = module};
}

// On aarch64, the assembly in which libomp calls a region's body claims to have no frame. It saves x29 and x30, then
// x19 and x20, and points x29 at those.
bool is_in_libomps_assembly(const Rule& rule, Word instruction, Memory& memory) {
  constexpr Word prologue = 0xa9bf53f3'a9bf7bfd;
  constexpr Word longest = 256;
  const Word next = (instruction + 1) & ~Word{3};
  if (!has_link_register || rule.kind != Rule::offsets || rule.cfa_offset != 0 || !call_before(next, memory))
    return false;
  for (Word at = next; at > next - longest; at -= 4) {
    if (memory.peek_as<Word>(at) == prologue) return true;
  }
  return false;
}

Rule find_rule(Word instruction, Memory& memory) {
  const Module* module = find_module(instruction, memory);
  const ModuleId id = module != nullptr ? module->id : 0;
  if (is_signal_return((instruction + 1) & ~Word{3}, memory)) return {.kind = Rule::signal_return, .module = id};
  const std::optional<Row> row = module != nullptr ? row_at(*module, instruction, memory) : std::nullopt;
  const Rule rule = row ? rule_of(*row, id) : Rule{.module = id};
  if (!is_in_libomps_assembly(rule, instruction, memory)) return rule;
  return {
      .kind = Rule::offsets, .cfa_register = frame_pointer, .module = id, .cfa_offset = 32, .saved = {-8, -16, -32}};
}

}  // namespace

Rule rule_at(Word instruction, Memory& memory) noexcept {
  const std::uint32_t epoch = code_epoch.load(std::memory_order_acquire);
  CachedRule& cached = rule_cache[instruction * odd_factor >> (64 - rule_cache_bits)];
  RuleWords words{};
  const Word tag = cached.tag.load(std::memory_order_acquire);
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = cached.words[i].load(std::memory_order_relaxed);
  if (tag == tag_of(instruction, epoch, words)) return std::bit_cast<Rule>(words);

  const Rule rule = find_rule(instruction, memory);
  words = std::bit_cast<RuleWords>(rule);
  for (std::size_t i = 0; i < words.size(); ++i) cached.words[i].store(words[i], std::memory_order_relaxed);
  cached.tag.store(tag_of(instruction, epoch, words), std::memory_order_release);
  return rule;
}

}  // namespace hpctrace::unwind
