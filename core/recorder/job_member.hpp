// This process's place in its job on this node, from joining to leaving.
#pragma once

#include "core/job/launcher.hpp"
#include "core/job/settings.hpp"
#include "core/job/shm_folder.hpp"
#include "core/job/trace_folder.hpp"
#include "core/support/installation.hpp"

namespace hpctrace {

// This thread must not allocate, and so starts no collector.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool may_be_in_handler = false;

class JobMember {
 public:
  // The node's first process also claims the output folder and starts the collector.
  // Throws Error if the process cannot be recorded.
  JobMember(Settings settings, const Launch& launch, Installation installation, Environment environment);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const ShmFolder& shm() const { return *shm_; }
  [[nodiscard]] ProcessBlock& block() const { return *block_.as<ProcessBlock>(); }

  // Once MPI has said them.
  void set_world(int rank, int size);
  // False if nobody will ever empty a ring.
  bool is_draining() noexcept;
  // After the process's last event.
  void finish();
  // Before MPI has the launcher kill the job.
  void prepare_abort();

 private:
  void join();
  void set_up_job();
  [[nodiscard]] NodeFolder claim_node_folder() const;
  void register_process();
  [[nodiscard]] NodeFolder node() const { return NodeFolder(shm_->control().node_folder.data()); }

  Settings settings_;
  Launch launch_;
  TraceFolder wanted_;
  Installation installation_;
  Environment environment_;
  std::optional<ShmFolder> shm_;
  Mapping block_;
  Mapping life_sign_;
};

}  // namespace hpctrace
