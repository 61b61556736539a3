#include "collector/shm_backup.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>

#include "core/job/collector_start.hpp"

namespace hpctrace {

ShmBackup::ShmBackup(const ShmFolder& shm) : shm_(shm) {
  hold(shm.control_file(), try_open(shm.control_file(), O_RDONLY));
}

void ShmBackup::hold_if_cheap(const fs::path& file, Descriptor descriptor) {
  if (descriptor.get() < getdtablesize() / 2) hold(file, std::move(descriptor));
}

bool ShmBackup::is_locked(const fs::path& file) const {
  const int descriptor = held_.at(file).get();
  if (flock(descriptor, LOCK_SH | LOCK_NB) != 0) return true;
  flock(descriptor, LOCK_UN);
  return false;
}

void ShmBackup::restore_if_removed() {
  const auto now = std::chrono::steady_clock::now();
  // The removal may still be going on, and take our first links too.
  if (access(shm_.control_file().c_str(), F_OK) != 0) restores_until_ = now + std::chrono::seconds(2);
  if (now > restores_until_) return;
  std::error_code ignored;
  const fs::path descriptors = fs::canonical("/proc/self/fd", ignored);
  const auto link = [&](const fs::path& file, int descriptor) {
    fs::create_symlink(descriptors / std::to_string(descriptor), file, ignored);
  };
  mkdir(shm_.path().c_str(), 0700);
  if (!shm_.is_private()) return;
  link(shm_.collector_lock(), collector_lock_descriptor);
  // Backwards, so that the control file comes last: with it, the folder counts as whole.
  for (auto entry = held_.rbegin(); entry != held_.rend(); ++entry) link(entry->first, entry->second.get());
}

}  // namespace hpctrace
