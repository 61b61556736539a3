// From the frames that one process has defined to the catalog's paths. Only those that are asked for are named.
#pragma once

#include "trace/model/catalog.hpp"
#include "trace/symbols/symbolizer.hpp"

namespace hpctrace::trace {

class PathResolver {
 public:
  // `process` has the modules that a tail call may lead into.
  PathResolver(Catalog& catalog, Symbolizer& symbolizer, const std::vector<Module>& process)
      : catalog_(catalog), symbolizer_(symbolizer), process_(process) {}

  // Ignores other events than those of core/events/stacks.hpp.
  void define(const Event& definition);

  // The path of an event of this type. `no_path` if its definition is missing.
  PathId resolve(std::uint32_t path, const Type& type);
  // The program left the function by a tail call.
  [[nodiscard]] bool lacks_innermost_frame(std::uint32_t path) const;

 private:
  using Definition = FieldsOf<stacks::frame>;
  struct Node {
    Definition frame{};
    std::optional<PathId> as_caller;
  };

  struct NamedFrame {
    SiteId site;  // Not yet known for an outlined body without a name.
    CodeFrame code;
  };
  using NamedFrames = std::vector<NamedFrame>;

  [[nodiscard]] bool is_defined(std::uint32_t path) const {
    return path < nodes_.size() && nodes_[path].frame.path != 0;
  }
  PathId callers_of(std::uint32_t path);
  const NamedFrames& named(const Definition& frame, const Type* caused);
  CodeFrames frames_of(const Definition& frame, const Type* caused);
  CodeFrames native_frames_of(const Definition& frame, const Type* caused);
  [[nodiscard]] CodeFrame python_frame_of(const Definition& frame) const;
  PathId extend(PathId caller, const NamedFrames& frames);

  Catalog& catalog_;
  Symbolizer& symbolizer_;
  const std::vector<Module>& process_;
  std::vector<Node> nodes_;
  std::map<std::uint32_t, Module> modules_;
  std::map<std::uint32_t, SourceLine> python_functions_;
  // Many paths pass through one frame, and naming it takes locks that all ranks share.
  std::map<std::tuple<std::uint32_t, std::uint32_t, stacks::FrameKind, stacks::Inside, const Type*>, NamedFrames>
      named_;
};

}  // namespace hpctrace::trace
