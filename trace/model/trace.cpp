#include "trace/model/trace.hpp"

#include <fmt/format.h>

namespace hpctrace::trace {

Error newer_format(const fs::path& path, std::uint64_t version, std::uint64_t newest_known) {
  return Error{fmt::format("{} is in trace format {}, and this hpctrace reads up to format {}. Use a newer hpctrace.",
                           path.string(), version, newest_known)};
}

}  // namespace hpctrace::trace
