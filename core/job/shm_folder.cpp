#include "core/job/shm_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/support/text.hpp"

namespace hpctrace {
namespace {

fs::path control_file(const fs::path& shm) { return shm / "control"; }

bool is_private_folder(const fs::path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) != 0 || (S_ISDIR(status.st_mode) && status.st_uid == geteuid());
}

}  // namespace

ShmFolder ShmFolder::attach(const fs::path& path) {
  Mapping mapping = open_shared(control_file(path));
  const auto* control = mapping.as<Control>();
  if (control == nullptr || control->ready != format_version || control->node_folder.back() != '\0') {
    throw Error(path.string() + " holds no buffers that this version of hpctrace can read");
  }
  return {path, std::move(mapping)};
}

ShmFolder::Entry ShmFolder::enter(const fs::path& shm_dir, const std::string& job) {
  const fs::path path =
      shm_dir / ("hpctrace-" + std::to_string(geteuid()) + "-" + std::to_string(std::hash<std::string>{}(job)));
  // A shm folder that has just been closed is about to vanish, and the next try makes a new one.
  for (int attempt = 0; attempt < 5000; ++attempt) {
    if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) fail_on("create a folder in", shm_dir);
    if (!is_private_folder(path)) throw Error(path.string() + " belongs to another user");
    Descriptor control_lock = try_open(control_file(path), O_RDWR | O_CREAT, 0600);
    if (!control_lock && errno == ENOENT) continue;
    if (!control_lock) fail_on("create", control_file(path));
    lock(control_lock);
    if (size_of(control_lock) < sizeof(Control) && !allocate(control_lock, sizeof(Control))) {
      const int reason = errno;
      std::error_code ignored;
      fs::remove_all(path, ignored);
      errno = reason;
      fail_on("get shared memory in", shm_dir);
    }
    // A mapping of `control_lock` itself would keep the lock.
    Mapping mapping = open_shared(control_file(path));
    if (!Mapping(control_lock, Mapping::Access::read).as<Control>()->closed && mapping.as<Control>() != nullptr) {
      return {ShmFolder(path, std::move(mapping)), std::move(control_lock)};
    }
    control_lock = {};
    usleep(2000);
  }
  throw Error(path.string() + " is left from a job that did not end");
}

Descriptor ShmFolder::lock_control() const {
  Descriptor control_lock = try_open(control_file(path_), O_RDONLY);
  lock(control_lock);
  return control_lock;
}

fs::path ShmFolder::process_file(std::uint64_t id) const { return path_ / ("process-" + std::to_string(id)); }

fs::path ShmFolder::ring_file(StreamId stream) const {
  return path_ / ("ring-" + std::to_string(stream.process) + "-" + std::to_string(stream.thread));
}

std::vector<fs::path> ShmFolder::files(std::string_view prefix) const {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path_, ignored)) {
    if (entry.path().filename().native().starts_with(prefix)) found.push_back(entry.path());
  }
  return found;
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
  const fs::path leaving = path_.string() + "-" + std::to_string(getpid());
  fs::rename(path_, leaving, ignored);
  fs::remove_all(leaving, ignored);
}

std::string shm_failure(int code) {
  const bool is_limit = code == EMFILE || code == EFBIG || code == ENOMEM;
  return describe_errno(code) +
         (is_limit ? ". Raise that limit." : ". Make room there, or set HPCTRACE_SHM_DIR to another local folder.");
}

Mapping create_shared(const fs::path& path, std::size_t size) noexcept {
  const Descriptor file = try_open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
  if (!file) return {};
  Mapping mapping = allocate(file, size) ? Mapping(file, Mapping::Access::write) : Mapping();
  const int reason = errno;
  if (!mapping) unlink(path.c_str());
  errno = reason;
  return mapping;
}

Mapping open_shared(const fs::path& path) noexcept { return {try_open(path, O_RDWR), Mapping::Access::write}; }

}  // namespace hpctrace
