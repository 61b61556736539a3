// Reaches the collectors of other nodes through the trace's folder, which is all that nodes share. It uses no locks.
// Where they do not share even that, the relay passes the same files on.
#pragma once

#include <chrono>

#include "core/job/trace_folder.hpp"

namespace hpctrace {

// Readers see the old content or the new. False leaves the old one, and the reason in errno.
bool replace_file(const fs::path& path, std::string_view content);

// Asks each node whose shm folder is out of reach to store what its rings hold now. Returns the nodes that did so, and
// are therefore alive and not yet sealed.
std::vector<NodeFolder> request_checkpoints(const TraceFolder& folder);

// Returns once each other node is sealed, or has stopped answering.
void wait_for_other_nodes(const TraceFolder& folder);

// The collector's side. It also stores the open packets now and then, so that they outlive the node itself.
class Checkpoints {
 public:
  Checkpoints(const ShmFolder& shm, NodeFolder node);
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  ~Checkpoints();

  void store_if_due();

 private:
  using Clock = std::chrono::steady_clock;

  const ShmFolder& shm_;
  NodeFolder node_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_look_ = started_;
  Clock::time_point next_store_;
  std::string answered_;
};

}  // namespace hpctrace
