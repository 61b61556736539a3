#include "core/stacks/python.hpp"

#include <algorithm>

namespace hpctrace::unwind {
namespace {

// How an interpreter shows which native frame runs a Python frame.
enum class Link : std::uint8_t {
  one_each,     // Each has its own CFrame on the native stack.
  until_entry,  // Those up to one that is marked `is_entry` share a _PyCFrame.
  entry_frame,  // Those up to a frame that itself lies on the native stack.
};

// Offsets in PyThreadState, the frame and PyCodeObject, from CPython's headers for 64 bits.
struct PythonLayout {
  Word minor_version;
  Link link;
  Word thread_cframe;  // 0 where there is none.
  Word current_frame;  // In the _PyCFrame from 3.11 to 3.12, and else in the thread's state.
  Word frame_previous, frame_code, frame_instruction, frame_mark;
  Word code_first_line, code_file, code_name, code_lines, code_instructions;
  Word ascii_size, compact_size;  // What comes before a string's characters.
};

constexpr auto python_layouts = std::to_array<PythonLayout>({
    {10, Link::one_each, 48, 24, 24, 32, 96, 0, 40, 104, 112, 120, 0, 48, 72},
    {11, Link::until_entry, 56, 8, 48, 32, 56, 68, 72, 112, 128, 136, 184, 48, 72},
    {12, Link::entry_frame, 56, 0, 8, 0, 56, 70, 68, 112, 128, 136, 192, 40, 56},
    {13, Link::entry_frame, 0, 72, 8, 0, 56, 70, 68, 112, 128, 136, 200, 40, 56},
    {14, Link::entry_frame, 0, 72, 8, 0, 56, 74, 68, 112, 128, 136, 208, 40, 56},
});
constexpr Word object_type = 8, object_size = 16, type_name = 24, bytes_content = 32, string_state = 32;
constexpr unsigned first_native_owner = 3;

struct Interpreter {
  ModuleId module;
  const PythonLayout& layout;
  Word (*thread_state)();
};
constinit std::atomic<const Interpreter*> interpreter = nullptr;

template <class T>
T field(Word address, Memory& memory) {
  return static_cast<T>(memory.read(address & -sizeof(Word)).value_or(0) >> address % sizeof(Word) * 8);
}

std::span<const std::uint8_t> bytes_at(Word address, Word size, Memory& memory) {
  constexpr Word longest = Word{1} << 20;
  if (size > longest || !memory.is_readable(address, size)) return {};
  return {std::bit_cast<const std::uint8_t*>(address), size};
}

bool is_code(Word object, Memory& memory) {
  const Word name = memory.peek(memory.peek(object + object_type).value_or(0) + type_name).value_or(0);
  return memory.peek_as<std::array<char, 5>>(name) == std::to_array("code");
}

// Pairs of a number of bytes and a change of line.
int line_change_before_3_11(std::span<const std::uint8_t> table, Word instruction) {
  int change = 0;
  Word end = 0;
  for (std::size_t at = 0; at + 1 < table.size() && end <= 2 * instruction; at += 2) {
    end += table[at];
    if (const auto step = static_cast<std::int8_t>(table[at + 1]); step != INT8_MIN) change += step;
  }
  return change;
}

// An entry's first byte has the top bit, four bits for its form, and three for its number of instructions.
int line_change(std::span<const std::uint8_t> table, Word instruction) {
  unsigned change = 0;
  Word end = 0;
  for (std::size_t at = 0; at < table.size() && end <= instruction; ++at) {
    if ((table[at] & 0x80) == 0) continue;
    const unsigned form = table[at] >> 3 & 15;
    end += (table[at] & 7U) + 1;
    if (form >= 10 && form <= 12) change += form - 10;
    if (form != 13 && form != 14) continue;
    unsigned number = 0;  // Six bits a byte, with the sign lowest.
    for (unsigned shift = 0; shift < 32 && at + 1 < table.size(); shift += 6) {
      number |= (table[++at] & 63U) << shift;
      if ((table[at] & 64) == 0) break;
    }
    change += (number & 1) != 0 ? -(number >> 1) : number >> 1;
  }
  return static_cast<int>(change);
}

// Empty for the interpreter's own code, and for a frame that is still being made.
std::optional<PythonFrame> read_frame(Word frame, const PythonLayout& layout, Memory& memory) {
  constexpr Word reference_tag = 3;
  const Word code = field<Word>(frame + layout.frame_code, memory) & ~reference_tag;
  if (!is_code(code, memory)) return std::nullopt;
  // These are read also so that other code at the same address is another path.
  const Word lines = field<Word>(code + layout.code_lines, memory);
  if (field<Word>(code + layout.code_name, memory) == 0) return std::nullopt;
  const auto first_line = static_cast<U32>(memory.peek_as<I32>(code + layout.code_first_line).value_or(0));
  if (first_line == 0) return std::nullopt;

  const auto table = bytes_at(lines + bytes_content, memory.peek(lines + object_size).value_or(0), memory);
  const bool has_index = layout.link == Link::one_each;
  const auto instruction =
      has_index
          ? field<I32>(frame + layout.frame_instruction, memory)
          : static_cast<I64>(field<Word>(frame + layout.frame_instruction, memory) - code - layout.code_instructions) /
                2;
  const int change = instruction < 0 ? 0 : (has_index ? line_change_before_3_11 : line_change)(table, instruction);
  return PythonFrame{.code = code, .sp = 0, .line = std::max(first_line + static_cast<U32>(change), 1U)};
}

char* append_utf8(char* to, U32 letter) {
  const int more = letter < 0x80 ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
  *to++ = static_cast<char>(more == 0 ? letter : 0xff80 >> more | letter >> 6 * more);
  for (int i = more - 1; i >= 0; --i) *to++ = static_cast<char>(0x80 | (letter >> 6 * i & 63));
  return to;
}

Text read_string(Word string, std::span<char> buffer, Memory& memory) {
  const PythonLayout& layout = interpreter.load()->layout;
  const U32 state = memory.peek_as<U32>(string + string_state).value_or(0);
  const U32 width = state >> 2 & 7;
  const bool is_compact = (state & 0x20) != 0;
  const bool is_ascii = (state & 0x40) != 0;
  if (!is_compact || !std::has_single_bit(width)) return "?";
  const auto letters = bytes_at(string + (is_ascii ? layout.ascii_size : layout.compact_size),
                                memory.peek(string + object_size).value_or(0) * width, memory);
  char* end = buffer.data();
  for (std::size_t at = 0; at < letters.size() && end + 4 <= buffer.data() + buffer.size(); at += width) {
    U32 letter = 0;
    for (U32 i = 0; i < width; ++i) letter |= U32{letters[at + i]} << 8 * i;
    // Python keeps the bytes of a file name that are not UTF-8 as lone surrogates.
    if (letter >= 0xdc80 && letter <= 0xdcff) {
      *end++ = static_cast<char>(letter);
    } else {
      end = append_utf8(end, letter);
    }
  }
  return {buffer.data(), end};
}

}  // namespace

void look_for_python(const LoadedModule& loaded, const Module& module) noexcept {
  const auto thread_state = loaded.definition("PyGILState_GetThisThreadState");
  // A build without the global lock has other objects.
  if (!thread_state || loaded.definition("_Py_MergeZeroLocalRefcount")) return;
  // We call nothing here, as the module may not be relocated yet. Py_Version came with 3.11, and Py_NewRef with 3.10.
  const auto number = loaded.definition("Py_Version");
  const Word version = number ? word_at(number->begin) >> 16 : loaded.definition("Py_NewRef") ? 0x030a : 0;
  for (const PythonLayout& layout : python_layouts) {
    if (version == (0x0300 | layout.minor_version))
      interpreter = new Interpreter{module.id, layout, std::bit_cast<Word (*)()>(thread_state->begin)};
  }
}

bool is_python_interpreter(ModuleId module) noexcept {
  const Interpreter* python = interpreter.load(std::memory_order_acquire);
  return python != nullptr && python->module == module;
}

std::size_t read_python_frames(std::span<PythonFrame> frames, Memory& memory) noexcept {
  const PythonLayout& layout = interpreter.load()->layout;
  const Word thread = interpreter.load()->thread_state();
  if (thread == 0) return 0;
  Word cframe = layout.thread_cframe != 0 ? field<Word>(thread + layout.thread_cframe, memory) : 0;
  const bool is_in_cframe = layout.thread_cframe != 0 && layout.link != Link::one_each;
  Word frame = field<Word>((is_in_cframe ? cframe : thread) + layout.current_frame, memory);

  std::size_t count = 0;
  std::size_t placed = 0;
  const auto place_at = [&](Word sp) {
    for (; placed < count; ++placed) frames[placed].sp = sp;
  };
  for (std::size_t steps = 0; frame != 0 && count < frames.size() && steps < 2 * frames.size(); ++steps) {
    const unsigned mark = memory.peek_as<std::uint8_t>(frame + layout.frame_mark).value_or(0);
    if (layout.link == Link::entry_frame && mark >= first_native_owner) {
      place_at(frame);
    } else if (const auto found = read_frame(frame, layout, memory)) {
      frames[count++] = *found;
    }
    if (layout.link == Link::one_each || (layout.link == Link::until_entry && mark != 0)) {
      place_at(cframe);
      cframe = memory.peek(cframe + (layout.link == Link::one_each ? 8 : 16)).value_or(0);
    }
    frame = field<Word>(frame + layout.frame_previous, memory);
  }
  place_at(UINTPTR_MAX);
  return count;
}

PythonNames::PythonNames(const PythonFrame& frame, Memory& memory) noexcept {  // NOLINT(*-member-init)
  const PythonLayout& layout = interpreter.load()->layout;
  function_ = read_string(memory.peek(frame.code + layout.code_name).value_or(0), function_bytes_, memory);
  file_ = read_string(memory.peek(frame.code + layout.code_file).value_or(0), file_bytes_, memory);
}

}  // namespace hpctrace::unwind
