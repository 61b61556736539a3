#include "output/common/call_path.hpp"

#include <fmt/format.h>

namespace hpctrace::output {

std::string path_text(std::span<const SourceLine> frames) {
  constexpr std::size_t outer = 4;
  constexpr std::size_t inner = 12;
  if (frames.size() > outer + inner + 1) {
    return fmt::format("{} > ({} more) > {}", path_text(frames.first(outer)), frames.size() - outer - inner,
                       path_text(frames.last(inner)));
  }
  std::string text;
  for (const SourceLine& frame : frames)
    text += (text.empty() ? "" : " > ") + frame.function + (frame.line != 0 ? " (" + frame.place() + ")" : "");
  return text;
}

}  // namespace hpctrace::output
