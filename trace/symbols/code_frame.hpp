#pragma once

#include <vector>

#include "trace/model/paths.hpp"
#include "trace/model/source_line.hpp"

namespace hpctrace {

// One function that an address lies in.
struct CodeFrame {
  SourceLine line;
  std::uint32_t traits = 0;  // Those of trace::Frame.
  // The body of an OpenMP construct. Its function is empty if only the frame that made it can tell.
  bool is_outlined = false;

  // From what is known of its function, with the bytes of code that are not inlined from others.
  void weigh(std::uint64_t bytes, bool takes_code) {
    constexpr std::uint64_t longest_stub = 256;
    constexpr std::uint64_t longest_template = 2048;
    if (bytes <= longest_stub) traits |= trace::Frame::is_short;
    if (takes_code && bytes <= longest_template) traits |= trace::Frame::takes_code;
  }
};

// Outermost first. All but the first were inlined, or reached by a tail call.
using CodeFrames = std::vector<CodeFrame>;

}  // namespace hpctrace
