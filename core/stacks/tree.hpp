// The call paths of this process. Looking one up takes no lock. Adding one takes that of the definitions, so a path is
// in the trace before anyone has its id.
#pragma once

#include "core/recorder/recorder.hpp"
#include "core/stacks/calls.hpp"

namespace hpctrace::unwind {

using stacks::FrameKind, stacks::Inside, stacks::Missing, stacks::PathId;

struct Frame {
  FrameKind kind = FrameKind::call;
  Inside inside = Inside::program;
  U32 unit = 0;
  U32 position = 0;

  bool operator==(const Frame&) const = default;
  static Frame of(Missing reason) { return {.kind = FrameKind::missing, .position = static_cast<U32>(reason)}; }
};

// False if there is no memory for it.
bool plant_tree() noexcept;
// For `table_full` and `table_busy`, which are there from the start.
constexpr PathId path_that_says(Missing reason) { return static_cast<PathId>(reason) + 1; }

const Frame& innermost_frame(PathId path) noexcept;
PathId caller_of(PathId path) noexcept;

// Goes down the tree, and adds what it lacks.
class PathBuilder {
 public:
  // Samples bring most frames, and leave some room for the calls that come late.
  PathBuilder(PathId start, bool is_sample) noexcept : path_(start), is_sample_(is_sample) {}

  void add(const Frame& frame) noexcept;
  void add_python(Text function, Text file, U32 line, Inside inside) noexcept;

  // Empty if `path` is whole.
  [[nodiscard]] std::optional<Missing> failure() const noexcept { return failure_; }
  [[nodiscard]] PathId path() const noexcept { return path_; }

 private:
  bool lock() noexcept;
  U32 attach(U32 parent, const Frame& frame, U32 meaning) noexcept;
  U32 define(const Frame& frame) noexcept;

  PathId path_;
  bool is_sample_;
  std::optional<Missing> failure_;
  std::optional<Definitions> definitions_;
};

}  // namespace hpctrace::unwind
