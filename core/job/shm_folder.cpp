#include "core/job/shm_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <functional>

#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

fs::path control_file_in(const fs::path& folder) { return folder / "control"; }

bool is_private_folder(const fs::path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && (status.st_mode & 077) == 0 &&
         status.st_uid == geteuid();
}

std::vector<fs::path> entries_of(const fs::path& folder, std::string_view prefix, std::error_code& error) {
  std::vector<fs::path> found;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().native().starts_with(prefix)) found.push_back(entry->path());
  }
  return found;
}

std::vector<fs::path> own_folders(const fs::path& shm_dir, const std::string& prefix) {
  std::error_code error;
  std::vector<fs::path> found = entries_of(shm_dir, prefix, error);
  errno = error.value();
  if (error) fail_on("create a folder in", shm_dir);
  std::erase_if(found, std::not_fn(is_private_folder));
  return found;
}

// Its name ends in random letters, so that no other user can take it first. Processes that make one at the same time
// see each other's, and try again: only one that sees none gets a control file. Empty until there is such a folder.
std::optional<fs::path> find_or_make(const fs::path& shm_dir, const std::string& prefix, bool removes_stale) {
  const std::vector<fs::path> found = own_folders(shm_dir, prefix);
  for (const fs::path& folder : found) {
    if (access(control_file_in(folder).c_str(), F_OK) == 0) return folder;
    if (removes_stale) rmdir(folder.c_str());
  }
  if (!found.empty()) return std::nullopt;
  std::string made = shm_dir / (prefix + "XXXXXX");
  if (mkdtemp(made.data()) == nullptr) fail_on("create a folder in", shm_dir);
  const bool is_private = is_private_folder(made);
  if (is_private && own_folders(shm_dir, prefix).size() == 1) return made;
  if (rmdir(made.c_str()) == 0 && !is_private) throw Error(shm_dir.string() + " cannot hold a private folder");
  return std::nullopt;
}

}  // namespace

ShmFolder ShmFolder::attach(const fs::path& path) {
  Mapping mapping = is_private_folder(path) || geteuid() == 0 ? open_shared(control_file_in(path)) : Mapping();
  const auto* control = mapping.as<Control>();
  if (control == nullptr || control->ready != format_version || control->node_folder.back() != '\0') {
    throw Error(path.string() + " holds no buffers that this version of hpctrace can read");
  }
  return {path, std::move(mapping)};
}

ShmFolder::Entry ShmFolder::enter(const fs::path& shm_dir, const std::string& job) {
  const std::string prefix =
      "hpctrace-" + std::to_string(geteuid()) + "-" + std::to_string(std::hash<std::string>{}(job)) + "-";
  // A folder that has just been closed is about to vanish, and a later try makes a new one.
  for (int attempt = 0; attempt < 5000; ++attempt, usleep(static_cast<useconds_t>(random_id() % 4000))) {
    const auto path = find_or_make(shm_dir, prefix, attempt % 500 == 499);
    if (!path) continue;
    const fs::path control = control_file_in(*path);
    const auto give_up = [&](std::string_view action, const fs::path& object, bool is_unused) {
      const int reason = errno;
      if (is_unused) {
        for (const fs::path& file : {control, collector_lock(*path), *path})
          static_cast<void>(std::remove(file.c_str()));
      }
      errno = reason;
      fail_on(action, object);
    };
    Descriptor control_lock = try_open(control, O_RDWR | O_CREAT, 0600);
    if (!control_lock && errno == ENOENT) continue;
    if (!control_lock) give_up("create", control, false);
    lock(control_lock);
    const bool is_new = size_of(control_lock) < sizeof(Control);
    if (is_new &&
        !(allocate(control_lock, sizeof(Control)) && try_open(collector_lock(*path), O_RDONLY | O_CREAT, 0600))) {
      if (errno == ENOENT) continue;
      give_up("get shared memory in", shm_dir, true);
    }
    // A mapping of `control_lock` itself would keep the lock.
    Mapping mapping = open_shared(control);
    if (!mapping && errno != ENOENT) give_up("get shared memory in", shm_dir, is_new);
    if (mapping.as<Control>() != nullptr && !mapping.as<Control>()->closed)
      return {ShmFolder(*path, std::move(mapping)), std::move(control_lock)};
  }
  throw Error((shm_dir / prefix).string() + "* is left from a job that did not end");
}

fs::path ShmFolder::control_file() const { return control_file_in(path_); }

bool ShmFolder::is_private() const { return is_private_folder(path_); }

Descriptor ShmFolder::lock_control() const {
  Descriptor control_lock = try_open(control_file(), O_RDONLY);
  lock(control_lock);
  return control_lock;
}

fs::path ShmFolder::process_file(std::uint64_t id) const { return path_ / ("process-" + std::to_string(id)); }

fs::path ShmFolder::totals_file(std::uint64_t id) const { return path_ / ("totals-" + std::to_string(id)); }

fs::path ShmFolder::ring_file(StreamId stream) const {
  return path_ / ("ring-" + std::to_string(stream.process) + "-" + std::to_string(stream.thread));
}

std::vector<fs::path> ShmFolder::files(std::string_view prefix) const {
  std::error_code ignored;
  return entries_of(path_, prefix, ignored);
}

void ShmFolder::announce_file() const noexcept {
  ++control().files_added;
  control().collector_wakeup.notify();
}

bool ShmFolder::is_new_warning(std::string_view message) const {
  const std::uint32_t mark = checksum(message) | 1;
  for (auto& given : control().warnings) {
    std::uint32_t seen = 0;
    if (given.compare_exchange_strong(seen, mark)) return true;
    if (seen == mark) return false;
  }
  return false;
}

void ShmFolder::remove() const {
  control().closed = true;
  // Renamed first, so that a job which makes the shm folder anew loses no file to us.
  std::error_code ignored;
  const fs::path leaving = path_.parent_path() / ("ended-" + path_.filename().string());
  fs::rename(path_, leaving, ignored);
  fs::remove_all(leaving, ignored);
}

std::string shm_failure(int code) {
  const bool is_limit = code == EMFILE || code == EFBIG || code == ENOMEM;
  return describe_errno(code) +
         (is_limit ? ". Raise that limit." : ". Make room there, or set HPCTRACE_SHM_DIR to another local folder.");
}

Mapping create_shared(const fs::path& path, std::size_t size, std::size_t claimed) noexcept {
  const Descriptor file = try_open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
  if (!file) return {};
  const bool has_size = allocate(file, std::min(claimed, size)) && ftruncate(file.get(), static_cast<off_t>(size)) == 0;
  Mapping mapping = has_size ? Mapping(file, Mapping::Access::write) : Mapping();
  const int reason = errno;
  if (!mapping) unlink(path.c_str());
  errno = reason;
  return mapping;
}

Mapping open_shared(const fs::path& path) noexcept { return {try_open(path, O_RDWR), Mapping::Access::write}; }

}  // namespace hpctrace
