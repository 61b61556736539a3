// The sends or the receives of one channel that wait for their other end, in the order of their posting.
//
// That end may never come. So most of a long queue can be moved to a temporary file, and comes back when it is needed.
#pragma once

#include <deque>
#include <optional>
#include <span>

#include "core/support/file.hpp"
#include "trace/matching/operation.hpp"

namespace hpctrace::trace {

std::string temporary_folder();
// One in that folder. If there can be none, the reason is in errno.
Descriptor nameless_file();

// For all the queues of one matcher. Operations keep their pointers there, so it is of use to no other process.
class SpillFile {
 public:
  // Their place. Empty if there is no room, and then they stay in memory.
  std::optional<std::uint64_t> store(std::span<const Operation> operations);
  // Throws Error.
  void load(std::uint64_t place, std::span<Operation> operations) const;

 private:
  Descriptor file_;
  std::uint64_t stored_ = 0;
  bool has_failed_ = false;
};

class OperationQueue {
 public:
  [[nodiscard]] bool empty() const { return head_ == queue_.size() && late_.empty(); }
  [[nodiscard]] const OperationPtr& front() const { return is_late_first() ? late_.front() : queue_[head_]; }
  void add(const OperationPtr& operation);
  void take(std::uint64_t repeats);

  // How many it has kept in memory since it was last spilled.
  [[nodiscard]] std::size_t resident() const { return queue_.size() - head_ + (rest_ ? rest_->added.size() : 0); }
  // Keeps in memory only its first, and those that may still change.
  void spill(SpillFile& file);

 private:
  // One operation in memory, or a run of them in the file.
  struct Piece {
    OperationPtr kept;
    std::uint64_t place = 0;
    std::uint64_t count = 0;
  };
  // What follows `queue_`.
  struct Rest {
    SpillFile& file;
    std::deque<Piece> pieces;
    std::vector<OperationPtr> added;
  };

  [[nodiscard]] bool is_late_first() const {
    return !late_.empty() && (head_ == queue_.size() || late_.front()->sequence < queue_[head_]->sequence);
  }
  void refill();

  std::vector<OperationPtr> queue_;
  std::size_t head_ = 0;
  std::unique_ptr<Rest> rest_;
  std::uint64_t last_sequence_ = 0;
  std::vector<OperationPtr> late_;  // A heap of wildcards that found their channel after later receives had.
};

}  // namespace hpctrace::trace
