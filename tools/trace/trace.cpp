#include "tools/trace/trace.hpp"

#include <fmt/core.h>

#include "core/format/packet.hpp"

namespace hpctrace::trace {

Error newer_format(const fs::path& path, std::uint64_t version) {
  return Error{fmt::format("{} is in trace format {}, and this hpctrace reads up to format {}. Use a newer hpctrace.",
                           path.string(), version, format_version)};
}

}  // namespace hpctrace::trace
