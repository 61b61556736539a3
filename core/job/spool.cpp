#include "core/job/spool.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/support/text.hpp"

namespace hpctrace {
namespace {

fs::path control_file(const fs::path& spool) { return spool / "control"; }

bool is_private_folder(const fs::path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) != 0 || (S_ISDIR(status.st_mode) && status.st_uid == geteuid());
}

}  // namespace

Spool Spool::attach(const fs::path& path) {
  Mapping mapping = open_shared(control_file(path));
  const auto* control = mapping.as<Control>();
  if (control == nullptr || control->ready != format_version || control->node_folder.back() != '\0') {
    throw Error(path.string() + " holds no buffers that this version of hpctrace can read");
  }
  return {path, std::move(mapping)};
}

Spool::Entry Spool::enter(const fs::path& shm_dir, const std::string& job) {
  const fs::path path =
      shm_dir / ("hpctrace-" + std::to_string(geteuid()) + "-" + std::to_string(std::hash<std::string>{}(job)));
  // A spool that has just been closed is about to vanish, and the next try makes a new one.
  for (int attempt = 0; attempt < 5000; ++attempt) {
    if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) fail_on("create a folder in", shm_dir);
    if (!is_private_folder(path)) throw Error(path.string() + " belongs to another user");
    Descriptor door = try_open(control_file(path), O_RDWR | O_CREAT, 0600);
    if (!door && errno == ENOENT) continue;
    if (!door) fail_on("create", control_file(path));
    lock(door);
    if (size_of(door) < sizeof(Control) && !allocate(door, sizeof(Control))) {
      const int reason = errno;
      std::error_code ignored;
      fs::remove_all(path, ignored);
      errno = reason;
      fail_on("get shared memory in", shm_dir);
    }
    // A mapping of `door` itself would keep the lock.
    Mapping mapping = open_shared(control_file(path));
    if (!Mapping(door, Mapping::Access::read).as<Control>()->closed && mapping.as<Control>() != nullptr) {
      return {Spool(path, std::move(mapping)), std::move(door)};
    }
    door = {};
    usleep(2000);
  }
  throw Error(path.string() + " is left from a job that did not end");
}

Descriptor Spool::hold_door() const {
  Descriptor door = try_open(control_file(path_), O_RDONLY);
  lock(door);
  return door;
}

fs::path Spool::process_file(std::uint64_t id) const { return path_ / ("process-" + std::to_string(id)); }

fs::path Spool::ring_file(StreamId stream) const {
  return path_ / ("ring-" + std::to_string(stream.process) + "-" + std::to_string(stream.thread));
}

std::vector<fs::path> Spool::files(std::string_view prefix) const {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path_, ignored)) {
    if (entry.path().filename().native().starts_with(prefix)) found.push_back(entry.path());
  }
  return found;
}

bool Spool::is_new_warning(std::string_view message) const {
  const std::uint32_t mark = checksum(message) | 1;
  for (auto& given : control().warnings) {
    std::uint32_t seen = 0;
    if (given.compare_exchange_strong(seen, mark)) return true;
    if (seen == mark) return false;
  }
  return false;
}

void Spool::remove() const {
  control().closed = true;
  // Renamed first, so that a job which makes the spool anew loses no file to us.
  std::error_code ignored;
  const fs::path leaving = path_.string() + "-" + std::to_string(getpid());
  fs::rename(path_, leaving, ignored);
  fs::remove_all(leaving, ignored);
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
