// Reads .eh_frame, as the Linux Standard Base and section 6.4 of DWARF 5 define it.
#include "core/stacks/unwind/frame_table.hpp"

#include <algorithm>

namespace hpctrace::unwind {
namespace {

// What a function's entry (FDE) and the common one that it names (CIE) say.
struct Description {
  Word code_factor = 0;
  Word data_factor = 0;
  Word encoding = 0;
  bool has_augmentation = false;
  bool is_signal_return = false;
  DwarfBytes common_program;
  DwarfBytes program;
  Word begin = 0;
};

// A search of the sorted table in .eh_frame_hdr, in the one encoding that linkers write.
std::optional<Word> entry_for(const Module& module, Word address, Memory& memory) {
  constexpr Word signed_offsets_from_index = 0x3b, pair_size = 8;
  if (module.frame_index == 0) return std::nullopt;
  DwarfBytes index(module.frame_index, module.range.end);
  const Word version = index.byte();
  const Word frames_encoding = index.byte();
  const Word count_encoding = index.byte();
  if (version != 1 || index.byte() != signed_offsets_from_index) return std::nullopt;
  index.pointer(frames_encoding);
  const Word count = index.pointer(count_encoding) & UINT32_MAX;
  const Word table = index.part(count * pair_size).position();
  if (index.is_bad() || count == 0 || !memory.is_readable(table + count * pair_size - 1, 1)) return std::nullopt;

  const auto field = [&](Word row, Word column) {
    return module.frame_index +
           DwarfBytes(table + row * pair_size + 4 * column, module.range.end).fixed<std::int32_t>();
  };
  Word first = 0;
  for (Word size = count; size > 1; size -= size / 2) {
    if (field(first + size / 2, 0) <= address) first += size / 2;
  }
  return field(first, 1);
}

DwarfBytes entry_at(Word address, const Module& module, Memory& memory) {
  const Word length = module.range.contains(address) ? memory.peek_as<std::uint32_t>(address).value_or(0) : 0;
  const bool is_there =
      length != 0 && address + 4 + length <= module.range.end && memory.is_readable(address + 4, length);
  return is_there ? DwarfBytes(address + 4, address + 4 + length) : DwarfBytes(1, 0);
}

bool read_common(DwarfBytes entry, Description& description) {
  if (entry.fixed<std::uint32_t>() != 0) return false;
  const Word version = entry.byte();
  DwarfBytes letters = entry;
  while (entry.byte() != 0) {
  }
  if (version >= 4) entry.part(2);  // The sizes of an address and a segment.
  description.code_factor = entry.uleb();
  description.data_factor = entry.sleb();
  if ((version == 1 ? entry.byte() : entry.uleb()) != link_register) return false;

  const Word first = letters.byte();
  description.has_augmentation = first == 'z';
  if (first != 0 && !description.has_augmentation) return false;
  DwarfBytes data = entry.part(description.has_augmentation ? entry.uleb() : 0);
  for (Word letter = first; letter != 0; letter = letters.byte()) {
    if (letter == 'R') description.encoding = data.byte();
    if (letter == 'P') data.pointer(data.byte());
    if (letter == 'L') data.byte();
    if (letter == 'S') description.is_signal_return = true;
  }
  description.common_program = entry;
  return !entry.is_bad() && !data.is_bad();
}

std::optional<Description> describe(const Module& module, Word address, Memory& memory) {
  const std::optional<Word> start = entry_for(module, address, memory);
  if (!start) return std::nullopt;
  DwarfBytes entry = entry_at(*start, module, memory);
  const Word place = entry.position();
  Description description;
  if (!read_common(entry_at(place - entry.fixed<std::uint32_t>(), module, memory), description)) return std::nullopt;
  description.begin = entry.pointer(description.encoding);
  const Word size = entry.pointer(description.encoding & 0xf);
  if (description.has_augmentation) entry.part(entry.uleb());
  if (entry.is_bad() || address - description.begin >= size) return std::nullopt;
  description.program = entry;
  return description;
}

// Runs the DW_CFA_ instructions up to one address.
class RowBuilder {
 public:
  RowBuilder(const Description& description, Word address) : description_(description), address_(address) {}

  std::optional<Row> build() {
    row_.is_signal_return = description_.is_signal_return;
    if (!run(description_.common_program)) return std::nullopt;
    initial_ = row_;
    return run(description_.program) && row_.cfa.kind != Recipe::unchanged ? std::optional(row_) : std::nullopt;
  }

 private:
  bool run(DwarfBytes program) {
    for (location_ = description_.begin; program.has_more() && location_ <= address_;) {
      if (!execute(program.byte(), program)) return false;
    }
    return !program.is_bad();
  }

  Recipe& column(Row& row, Word number) {
    const auto* found = std::ranges::find(followed_registers, number);
    return found != followed_registers.end() ? row.registers[found - followed_registers.begin()] : ignored_;
  }
  void set(Word number, const Recipe& recipe) { column(row_, number) = recipe; }
  void restore(Word number) { set(number, column(initial_, number)); }
  void advance(Word steps) { location_ += steps * description_.code_factor; }
  [[nodiscard]] Recipe scaled(Recipe::Kind kind, Word steps) const {
    return {.kind = kind, .offset = steps * description_.data_factor};
  }
  static Recipe in_register(Word number, Word offset) {
    return {.kind = Recipe::is_register, .source = static_cast<unsigned>(number), .offset = offset};
  }
  static Recipe computed(Recipe::Kind kind, DwarfBytes& in) { return {.kind = kind, .expression = in.part(in.uleb())}; }

  bool execute(Word code, DwarfBytes& in) {
    switch (code >> 6) {
      case 1: advance(code & 0x3f); return true;
      case 2: set(code & 0x3f, scaled(Recipe::at_offset, in.uleb())); return true;
      case 3: restore(code & 0x3f); return true;
      default: break;
    }
    switch (code) {
      case 0x00:                                                              // nop
      case 0x2d: return true;                                                 // AARCH64_negate_ra_state
      case 0x01: location_ = in.pointer(description_.encoding); return true;  // set_loc
      case 0x02: advance(in.byte()); return true;
      case 0x03: advance(in.fixed<std::uint16_t>()); return true;
      case 0x04: advance(in.fixed<std::uint32_t>()); return true;
      case 0x0a:  // remember_state
        if (depth_ == remembered_.size()) return false;
        remembered_[depth_++] = row_;
        return true;
      case 0x0b:  // restore_state
        if (depth_ == 0) return false;
        row_ = remembered_[--depth_];
        return true;
      case 0x0e: row_.cfa.offset = in.uleb(); return true;                             // def_cfa_offset
      case 0x13: row_.cfa.offset = in.sleb() * description_.data_factor; return true;  // def_cfa_offset_sf
      case 0x0f:                                                                       // def_cfa_expression
        row_.cfa.kind = Recipe::is_expression;
        row_.cfa.expression = in.part(in.uleb());
        return true;
      case 0x2e: in.uleb(); return true;  // GNU_args_size
      default: return execute_for_register(code, in.uleb(), in);
    }
  }

  bool execute_for_register(Word code, Word number, DwarfBytes& in) {
    switch (code) {
      case 0x05: set(number, scaled(Recipe::at_offset, in.uleb())); return true;
      case 0x06: restore(number); return true;
      case 0x07: set(number, {.kind = Recipe::undefined}); return true;
      case 0x08: set(number, {}); return true;
      case 0x09: set(number, in_register(in.uleb(), 0)); return true;
      case 0x0c: row_.cfa = in_register(number, in.uleb()); return true;
      case 0x0d: row_.cfa = in_register(number, row_.cfa.offset); return true;
      case 0x10: set(number, computed(Recipe::at_expression, in)); return true;
      case 0x11: set(number, scaled(Recipe::at_offset, in.sleb())); return true;
      case 0x12: row_.cfa = in_register(number, in.sleb() * description_.data_factor); return true;
      case 0x14: set(number, scaled(Recipe::is_offset, in.uleb())); return true;
      case 0x15: set(number, scaled(Recipe::is_offset, in.sleb())); return true;
      case 0x16: set(number, computed(Recipe::is_expression, in)); return true;
      case 0x2f: set(number, scaled(Recipe::at_offset, -in.uleb())); return true;
      default: return false;
    }
  }

  const Description& description_;
  Word address_;
  Word location_ = 0;
  Row row_;
  Row initial_;
  std::array<Row, 3> remembered_;
  std::size_t depth_ = 0;
  Recipe ignored_;
};

}  // namespace

std::optional<Row> row_at(const Module& module, Word address, Memory& memory) noexcept {
  const std::optional<Description> description = describe(module, address, memory);
  return description ? RowBuilder(*description, address).build() : std::nullopt;
}

}  // namespace hpctrace::unwind
