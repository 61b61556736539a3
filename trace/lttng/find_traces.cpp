#include <fcntl.h>

#include "trace/lttng/direct_trace.hpp"

namespace hpctrace::direct {
namespace {

bool has_our_events(const fs::path& folder) {
  const Mapping metadata(try_open(folder / "metadata", O_RDONLY), Mapping::Access::read);
  return metadata.bytes().find("\"hpctrace_") != std::string_view::npos &&
         metadata.bytes().find("\"lttng-ust\"") != std::string_view::npos;
}

}  // namespace

std::vector<fs::path> DirectTrace::find(const fs::path& root) {
  constexpr int deepest = 6;  // As in archives/CHUNK/ust/uid/1000/64-bit.
  std::vector<fs::path> found;
  if (has_our_events(root)) found.push_back(root);
  std::error_code error;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (entry.depth() >= deepest) entry.disable_recursion_pending();
    if (entry->is_directory(ignored) && has_our_events(entry->path())) found.push_back(entry->path());
  }
  return found;
}

}  // namespace hpctrace::direct
