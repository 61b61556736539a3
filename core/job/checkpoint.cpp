#include "core/job/checkpoint.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <map>

#include "core/job/job_end.hpp"
#include "core/job/salvage.hpp"
#include "core/support/process.hpp"

namespace hpctrace {
namespace {

using namespace std::chrono_literals;

constexpr auto look_interval = 500ms;
constexpr auto answer_timeout = 4s;
constexpr auto longest_store_interval = 30s;

// All that it has is on disk, or in a shm folder that we can read ourselves, or out of reach for good.
bool needs_no_call(const NodeFolder& node) {
  return node.is_sealed() || node.shm() || fs::exists(node.disconnect_mark());
}

}  // namespace

bool replace_file(const fs::path& path, std::string_view content) {
  const fs::path draft = path.parent_path() / ("." + std::to_string(random_id()));
  if (write_all(try_open(draft, O_WRONLY | O_CREAT | O_EXCL), content) && rename(draft.c_str(), path.c_str()) == 0)
    return true;
  const int reason = errno;
  unlink(draft.c_str());
  errno = reason;
  return false;
}

std::vector<NodeFolder> request_checkpoints(const TraceFolder& folder) {
  std::map<fs::path, std::optional<std::string>> last_answers;
  std::vector<NodeFolder> silent = folder.nodes();
  std::erase_if(silent, needs_no_call);
  for (const NodeFolder& node : silent) last_answers[node.path()] = read_file(node.checkpoint_reply());
  std::vector<NodeFolder> alive;
  if (silent.empty()) return alive;
  // The last request stands: the nodes answer it by sealing.
  const bool is_ending = read_file(folder.checkpoint_request()) == last_checkpoint_request;
  if (!is_ending && !replace_file(folder.checkpoint_request(), std::to_string(random_id()))) return alive;

  // Any new answer will do: someone else may have called since.
  for (const auto deadline = std::chrono::steady_clock::now() + answer_timeout;
       !silent.empty() && std::chrono::steady_clock::now() < deadline;) {
    usleep(20'000);
    std::erase_if(silent, [&](const NodeFolder& node) {
      if (node.is_sealed()) return true;
      if (read_file(node.checkpoint_reply()) == last_answers.at(node.path())) return false;
      alive.push_back(node);
      return true;
    });
  }
  std::erase_if(alive, std::mem_fn(&NodeFolder::is_sealed));
  return alive;
}

void wait_for_other_nodes(const TraceFolder& folder) {
  // Most are about to seal, and need not be asked.
  for (int waited = 0; waited < 100 && !std::ranges::all_of(folder.nodes(), needs_no_call); ++waited) {
    usleep(10'000);
  }
  while (!request_checkpoints(folder).empty()) sleep(1);
}

Checkpoints::Checkpoints(const ShmFolder& shm, NodeFolder node)
    : shm_(shm), node_(std::move(node)), next_store_(started_ + look_interval) {}

Checkpoints::~Checkpoints() {
  if (node_.is_sealed()) unlink(node_.checkpoint().c_str());
}

void Checkpoints::store_if_due() {
  const Clock::time_point now = Clock::now();
  if (now < next_look_) return;
  next_look_ = now + look_interval;
  const std::string call = read_file(node_.trace().checkpoint_request()).value_or("");
  if (call == last_checkpoint_request) retire_processes(shm_);
  const bool is_called = call != answered_;
  if (!is_called && now < next_store_) return;
  next_store_ = now + std::min<Clock::duration>(now - started_, longest_store_interval);
  replace_file(node_.checkpoint(), salvage(shm_, is_called ? Depth::unstored : Depth::open_packets));
  if (is_called) replace_file(node_.checkpoint_reply(), answered_ = call);
}

}  // namespace hpctrace
