#include "trace/symbols/path_resolver.hpp"

#include <ranges>

#include "trace/symbols/callee_test.hpp"
#include "trace/symbols/owners.hpp"

namespace hpctrace::trace {
namespace {

using stacks::FrameKind;

// A frame that stands for no code.
CodeFrames remark(std::string_view text, Owner owner) {
  return {{{.function = std::string(text), .file = {}, .owner = owner}}};
}

}  // namespace

void PathResolver::define(const Event& definition) {
  if (const auto frame = definition.get_if<stacks::frame>()) {
    if (frame->path >> stacks::path_bits > 1 || frame->caller >= frame->path) return;
    nodes_.resize(std::max<std::size_t>(nodes_.size(), frame->path + 1));
    nodes_[frame->path].frame = *frame;
  } else if (const auto module = definition.get_if<stacks::module>()) {
    modules_[module->unit] = {std::string(module->path), std::string(module->build_id), module->bias, module->begin,
                              module->end};
  } else if (const auto function = definition.get_if<stacks::python_function>()) {
    python_functions_[function->unit] = {std::string(function->function), std::string(function->file)};
  }
}

bool PathResolver::lacks_innermost_frame(std::uint32_t path) const {
  return is_defined(path) && nodes_[path].frame.kind == FrameKind::tail_call;
}

PathId PathResolver::resolve(std::uint32_t path, const Type& type) {
  if (!is_defined(path)) return no_path;
  const bool is_sample = type.source == Source::sampling;
  const PathId found = extend(callers_of(path), named(nodes_[path].frame, is_sample ? nullptr : &type));
  if (found == no_path) return found;
  Frame innermost = catalog_.paths()[found];
  innermost.traits = type.is_openmp() ? Frame::ends_construct : Frame::ends_call;
  if (is_sample) innermost.traits = Frame::ends_sample;
  return catalog_.paths().add(innermost);
}

PathId PathResolver::callers_of(std::uint32_t path) {
  std::vector<Node*> unnamed;
  std::uint32_t at = nodes_[path].frame.caller;
  for (; is_defined(at) && !nodes_[at].as_caller; at = nodes_[at].frame.caller) unnamed.push_back(&nodes_[at]);
  PathId callers = no_path;
  if (is_defined(at)) {
    callers = nodes_[at].as_caller.value_or(no_path);
  } else if (at != 0) {
    callers = catalog_.paths().add({.site = catalog_.add_site(remark("[lost]", Owner::system).front().line)});
  }
  for (Node* node : std::views::reverse(unnamed))
    node->as_caller = callers = extend(callers, named(node->frame, nullptr));
  return callers;
}

const PathResolver::NamedFrames& PathResolver::named(const Definition& frame, const Type* caused) {
  const auto [entry, is_new] = named_.try_emplace({frame.position, frame.unit, frame.kind, frame.inside, caused});
  if (!is_new) return entry->second;
  for (CodeFrame& code : frames_of(frame, caused)) {
    const bool lacks_name = code.is_outlined && code.line.function.empty();
    entry->second.push_back({lacks_name ? unknown_site : catalog_.add_site(code.line), std::move(code)});
  }
  return entry->second;
}

// `caused` is the event that this frame made its call for, if any.
CodeFrames PathResolver::frames_of(const Definition& frame, const Type* caused) {
  switch (frame.kind) {
    case FrameKind::tail_call: return {};
    case FrameKind::overhead: return remark("[tracing]", Owner::tracer);
    case FrameKind::missing:
      return remark(
          frame.position < stacks::missing_names.size() ? stacks::missing_names.at(frame.position) : "[unknown]",
          Owner::system);
    default: break;
  }
  CodeFrames frames =
      frame.kind == FrameKind::python ? CodeFrames{python_frame_of(frame)} : native_frames_of(frame, caused);
  for (CodeFrame& each : frames) {
    if (frame.inside != stacks::Inside::program && caused == nullptr)
      each.line.owner = frame.inside == stacks::Inside::mpi ? Owner::mpi : Owner::openmp;
    // Only the program's own calls need telling apart within a function.
    if (frame.kind == FrameKind::instruction || (caused == nullptr && each.line.owner != Owner::program))
      each.line.offset = 0;
  }
  return frames;
}

CodeFrames PathResolver::native_frames_of(const Definition& frame, const Type* caused) {
  const auto module = modules_.find(frame.unit);
  if (module == modules_.end()) return remark("[unknown code]", Owner::program);
  if (frame.kind == FrameKind::instruction) return symbolizer_.frames_at(module->second, frame.position);
  if (caused == nullptr && frame.kind == FrameKind::call)
    return symbolizer_.frames_at(module->second, frame.position - 1);
  const CalleeTest is_callee = caused != nullptr ? callee_test(*caused) : [](std::string_view) { return true; };
  return symbolizer_.find_call(process_, module->second, frame.position, is_callee);
}

CodeFrame PathResolver::python_frame_of(const Definition& frame) const {
  const auto function = python_functions_.find(frame.unit);
  if (function == python_functions_.end()) return remark("[unknown code]", Owner::program).front();
  SourceLine line = function->second;
  line.line = static_cast<int>(frame.position);
  line.owner = owner_of_source(line);
  return {line, is_known_layer(line, {}) ? std::uint32_t{Frame::is_layer} : 0};
}

PathId PathResolver::extend(PathId caller, const NamedFrames& frames) {
  Paths& paths = catalog_.paths();
  for (const auto& [site, code] : frames) {
    Frame added{.caller = caller, .site = site, .traits = code.traits};
    // An OpenMP body goes on in the function that it was written in, and is no call of it.
    if (code.is_outlined) {
      const Frame maker = paths[caller];
      const std::string& made_in = catalog_.site(maker.site).function;
      if (code.line.function.empty()) {
        SourceLine line = code.line;
        line.function = made_in;
        added.site = catalog_.add_site(line);
      }
      if (code.line.function.empty() || code.line.function == made_in) {
        added.caller = maker.caller;
        added.traits = maker.traits & (Frame::is_short | Frame::takes_code | Frame::is_layer);
      }
    }
    caller = paths.add(added);
  }
  return caller;
}

}  // namespace hpctrace::trace
