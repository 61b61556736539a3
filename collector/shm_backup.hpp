// Keeps a job's shared memory within reach when it is removed in mid-run, as systemd's RemoveIPC does at a logout.
// The files live on while we hold them open, and come back as links to our descriptors.
#pragma once

#include <chrono>
#include <map>

#include "core/job/shm_folder.hpp"

namespace hpctrace {

class ShmBackup {
 public:
  explicit ShmBackup(const ShmFolder& shm);

  void hold(const fs::path& file, Descriptor descriptor) { held_[file] = std::move(descriptor); }
  // For what only a look at the running job needs.
  void hold_if_cheap(const fs::path& file, Descriptor descriptor);
  void let_go(const fs::path& file) { held_.erase(file); }

  // For a file that is held, whether or not it is still there.
  [[nodiscard]] bool is_locked(const fs::path& file) const;
  void restore_if_removed();

 private:
  const ShmFolder& shm_;
  std::map<fs::path, Descriptor> held_;
  std::chrono::steady_clock::time_point restores_until_;
};

}  // namespace hpctrace
