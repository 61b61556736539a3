#include "cli/launch/claim.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "core/job/advice.hpp"
#include "core/support/process.hpp"

namespace hpctrace::launch {
namespace {

TraceFolder claim_folder(const std::optional<fs::path>& wanted, const std::string& id) {
  for (int number = 1;; ++number) {
    TraceFolder folder = TraceFolder::candidate(wanted, number);
    std::error_code ignored;
    const bool existed = fs::exists(folder.path(), ignored);
    try {
      if (folder.claim(id)) return folder;
    } catch (const Error& error) {
      rmdir(folder.raw().c_str());
      if (!existed) rmdir(folder.path().c_str());
      throw with_folder_advice(error, "choose a folder that you can write to with -o.");
    }
    if (wanted) throw already_taken(*wanted);
  }
}

}  // namespace

Error already_taken(const fs::path& folder) {
  return Error{
      fmt::format("{} already holds a trace, and none is ever overwritten. Remove it, or choose another "
                  "folder with -o.",
                  folder.string())};
}

Claim::Claim(const std::optional<fs::path>& wanted)
    : id_(std::to_string(random_id())),
      folder_existed_(wanted && access(wanted->c_str(), F_OK) == 0),
      folder_(claim_folder(wanted, id_)),
      owner_(open_file(folder_.owner(), O_RDONLY)) {
  lock(owner_);
}

Claim::~Claim() {
  std::error_code ignored;
  // Once finishing has taken our raw/ away, another job may have made its own.
  const bool is_ours = read_file(folder_.owner()) == id_ + "\n";
  if (is_ours && folder_.nodes().empty()) fs::remove_all(folder_.raw(), ignored);
  if (!folder_existed_) fs::remove(folder_.path(), ignored);  // Only if it is empty.
}

}  // namespace hpctrace::launch
