#include "trace/finish/scratch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "core/support/process.hpp"
#include "core/support/text.hpp"
#include "trace/ctf/durable_file.hpp"

namespace hpctrace {
namespace {

constexpr std::string_view prefix = ".hpctrace-scratch-";
constexpr std::string_view discarded = "-outdated";

std::string host_prefix() { return fmt::format("{}{}-", prefix, host_name()); }

// Nothing tells whether a finisher on another host lives.
bool may_be_in_use(std::string_view name) {
  if (name.ends_with(discarded)) return false;
  const std::string here = host_prefix();
  const auto pid = name.starts_with(here) ? parse_number<pid_t>(name.substr(here.size())) : std::nullopt;
  if (!pid) return true;
  const auto status = status_of(*pid);
  return *pid != getpid() && status && !status->zombie;
}

}  // namespace

fs::path scratch_folder(const TraceFolder& folder) {
  return folder.path() / (host_prefix() + std::to_string(getpid()));
}

void publish_scratch(const TraceFolder& folder, const fs::path& target) {
  if (fs::exists(target) && !discard(folder, target)) fail_on("replace", target);
  if (rename(scratch_folder(folder).c_str(), target.c_str()) != 0) fail_on("create", target);
  ctf::make_durable(folder.path());
}

bool discard(const TraceFolder& folder, const fs::path& part) {
  return rename(part.c_str(), (folder.path() / fmt::format("{}{}{}", prefix, random_id(), discarded)).c_str()) == 0;
}

std::vector<fs::path> remove_scratch(const TraceFolder& folder) {
  std::vector<fs::path> kept;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.path(), ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    if (may_be_in_use(name))
      kept.push_back(entry.path());
    else
      fs::remove_all(entry.path(), ignored);
  }
  return kept;
}

}  // namespace hpctrace
