#include "core/stacks/stack.hpp"

#include <algorithm>

namespace hpctrace::unwind {
namespace {

Role role_of(ModuleId module) {
  return module != 0 ? module_numbered(module).role.load(std::memory_order_relaxed) : Role::program;
}

bool runs_bodies(Role role) { return role == Role::openmp || role == Role::tracer; }
bool is_never_shown(Role role) { return runs_bodies(role) || role == Role::wrapper || role == Role::back_end; }

Missing reason_for(Step step) {
  if (step == Step::unknown_code) return Missing::unknown_code;
  return step == Step::no_unwind_information ? Missing::no_unwind_information : Missing::bad_stack;
}

}  // namespace

void Stack::walk_up(const Registers& start, Memory& memory) noexcept {
  const stacks::Origin origin = stacks::thread_origin.load(std::memory_order_relaxed);
  // A guess reads words that cannot safely be read again, so it is not for the paths that are cached.
  int guesses_left = occasion_ == Occasion::sample ? 8 : 0;
  // A wait is unwound from a stack of the sampler's, whose addresses say nothing of the anchor.
  bool may_cut = origin.path() != 0 && occasion_ != Occasion::wait;
  Walk walk(start, memory);
  for (std::size_t steps = 0; steps < native_room_.size(); ++steps) {
    const Registers& at = walk.registers();
    const Role role = role_of(walk.module());
    if (at.pc == site_) may_cut = origin.path() != 0;
    if (!walk.is_signal_return()) {
      native_ = {native_room_.data(), native_.size() + 1};
      native_.back() = {at.pc, at.sp, walk.module(), role, at.context != 0};
    }
    const Step step = walk.step();
    if (step == Step::thread_start) return;
    if (step != Step::moved && (guesses_left-- <= 0 || !walk.guess())) {
      missing_ = reason_for(step);
      return;
    }
    if (may_cut && runs_bodies(role) && walk.registers().sp > origin.anchor()) {
      continued_ = origin.path();
      return;
    }
  }
  missing_ = Missing::too_deep;
}

void Stack::read(const Registers& start, Occasion occasion, Word site, Memory& memory) noexcept {
  occasion_ = occasion;
  site_ = site;
  native_ = {};
  python_ = {};
  continued_ = 0;
  missing_.reset();
  walk_up(start, memory);
  if (std::ranges::none_of(native_, is_python_interpreter, &NativeFrame::module)) return;
  python_ = std::span(python_room_).first(read_python_frames(python_room_, memory));
  while (continued_ != 0 && !python_.empty() && python_.back().sp > native_.back().sp)
    python_ = python_.first(python_.size() - 1);
}

Frame Stack::frame_of(const NativeFrame& native) noexcept {
  return {.kind = native.is_interrupted ? FrameKind::instruction : FrameKind::call,
          .unit = native.module,
          .position = native.module != 0 ? static_cast<U32>(native.pc - module_numbered(native.module).bias) : 0};
}

std::optional<Frame> Stack::cut_at_call(Memory& memory) noexcept {
  if (site_ == 0) return std::nullopt;
  const auto found = std::ranges::find(native_, site_, &NativeFrame::pc);
  if (found != native_.end()) {
    native_ = {found, native_.end()};
    if (!is_never_shown(found->role)) return std::nullopt;
  }
  const Module* module = find_module(site_, memory);
  Frame frame = frame_of({site_, 0, module != nullptr ? module->id : ModuleId{}, Role::program, false});
  if (found != native_.end() || !missing_ || is_never_shown(role_of(static_cast<ModuleId>(frame.unit))))
    frame.kind = FrameKind::tail_call;
  return frame;
}

std::optional<Frame> Stack::cut_at_program(Memory& memory) noexcept {
  if (occasion_ == Occasion::wait) {
    const auto call = std::ranges::find(native_, site_, &NativeFrame::pc);
    if (call != native_.end()) native_ = {call, native_.end()};
  }
  const auto works_for_caller = [](Role role) { return role == Role::system || role == Role::wrapper; };
  const auto worker = std::ranges::find_if_not(native_, works_for_caller, &NativeFrame::role);
  if (worker == native_.end() || !is_never_shown(worker->role)) return std::nullopt;

  // What the runtime calls through a pointer is a body, which has ended in a tail call to libc.
  // On aarch64 our own calls of libc look the same, but the frame at which the path was cut makes none.
  const bool can_tell =
      !has_link_register || worker->role == Role::openmp || (continued_ != 0 && worker + 1 == native_.end());
  if (worker != native_.begin() && can_tell) {
    const std::optional<CallInstruction> call = call_before(worker->pc, memory);
    if (call && !call->target && !call->is_import) return std::nullopt;
  }
  Frame innermost{.kind = FrameKind::overhead};
  if (worker->role == Role::openmp) {
    innermost = frame_of(native_.front().role == Role::wrapper ? *worker : native_.front());
    innermost.inside = Inside::openmp;
  }
  native_ = {worker, native_.end()};
  return innermost;
}

bool Stack::shows(Role role) const noexcept {
  return !is_never_shown(role) && (role != Role::python || python_.empty());
}

std::pair<PathId, std::optional<Missing>> Stack::path(Memory& memory) noexcept {
  std::optional<Frame> innermost = occasion_ == Occasion::call ? cut_at_call(memory) : cut_at_program(memory);
  PathBuilder builder(continued_, occasion_ == Occasion::sample);
  if (missing_) builder.add(Frame::of(*missing_));
  Inside inside = continued_ != 0 ? innermost_frame(continued_).inside : Inside::program;
  auto python = python_.rbegin();
  const auto add_python_down_to = [&](Word sp) {
    for (; python != python_.rend() && python->sp >= sp; ++python) {
      const PythonNames names(*python, memory);
      // As in Python's own tracebacks.
      if (names.file().starts_with("<frozen importlib")) continue;
      builder.add_python(names.function(), names.file(), python->line, inside);
    }
  };
  for (auto native = native_.rbegin(); native != native_.rend(); ++native) {
    if (native->role == Role::mpi || native->role == Role::back_end) inside = Inside::mpi;
    const bool only_starts_python = native->role == Role::system && !python_.empty() && python == python_.rbegin();
    if (shows(native->role) && !only_starts_python) {
      Frame frame = frame_of(*native);
      frame.inside = inside;
      builder.add(frame);
    }
    add_python_down_to(native->sp);
  }
  add_python_down_to(0);
  if (!innermost && builder.path() == 0) innermost = Frame{.kind = FrameKind::overhead};
  if (innermost) {
    if (inside == Inside::mpi) innermost->inside = inside;
    builder.add(*innermost);
  }
  return {builder.path(), builder.failure()};
}

}  // namespace hpctrace::unwind
