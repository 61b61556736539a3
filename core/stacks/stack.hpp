// One thread's stack at one moment, and the path that it makes.
#pragma once

#include "core/stacks/python.hpp"
#include "core/stacks/tree.hpp"
#include "core/stacks/unwind/walk.hpp"

namespace hpctrace::unwind {

// What is asked about: a sample, a recorded call, or a call in which the thread may block.
enum class Occasion : std::uint8_t { sample, call, wait };

class Stack {
 public:
  // `site` is the return address of the call, if it is known.
  void read(const Registers& start, Occasion occasion, Word site, Memory& memory) noexcept;
  [[nodiscard]] bool has_unknown_code() const noexcept { return missing_ == Missing::unknown_code; }

  // Either the path, or the reason why the tree has not taken it.
  std::pair<PathId, std::optional<Missing>> path(Memory& memory) noexcept;

 private:
  struct NativeFrame {
    Word pc;
    Word sp;
    ModuleId module;
    Role role;
    bool is_interrupted;
  };

  void walk_up(const Registers& start, Memory& memory) noexcept;
  // What stands in for the innermost frames, if they are dropped.
  std::optional<Frame> cut_at_call(Memory& memory) noexcept;
  std::optional<Frame> cut_at_program(Memory& memory) noexcept;
  [[nodiscard]] bool shows(Role role) const noexcept;
  static Frame frame_of(const NativeFrame& native) noexcept;

  // Innermost first. They are large, and so are left as they are until they are filled.
  std::array<NativeFrame, 512> native_room_;
  std::array<PythonFrame, 128> python_room_;
  std::span<NativeFrame> native_;
  std::span<PythonFrame> python_;
  Occasion occasion_ = Occasion::sample;
  Word site_ = 0;
  PathId continued_ = 0;
  std::optional<Missing> missing_;
};

}  // namespace hpctrace::unwind
