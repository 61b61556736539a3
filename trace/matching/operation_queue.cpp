#include "trace/matching/operation_queue.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace hpctrace::trace {

// /tmp is often memory itself.
std::string temporary_folder() {
  const char* chosen = getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

Descriptor nameless_file() {
  std::string path = temporary_folder() + "/hpctrace-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (file) unlink(path.c_str());
  return file;
}

static_assert(std::is_trivially_copyable_v<Operation>);

std::optional<std::uint64_t> SpillFile::store(std::span<const Operation> operations) {
  if (!file_ && !has_failed_) file_ = nameless_file();
  has_failed_ =
      has_failed_ || !write_all(file_, {reinterpret_cast<const char*>(operations.data()), operations.size_bytes()});
  if (has_failed_) return std::nullopt;
  return std::exchange(stored_, stored_ + operations.size());
}

void SpillFile::load(std::uint64_t place, std::span<Operation> operations) const {
  const ssize_t count =
      pread(file_.get(), operations.data(), operations.size_bytes(), static_cast<off_t>(place * sizeof(Operation)));
  if (std::cmp_not_equal(count, operations.size_bytes())) fail_on("read a temporary file in", temporary_folder());
}

void OperationQueue::add(const OperationPtr& operation) {
  if (head_ == queue_.size() || last_sequence_ < operation->sequence) {
    last_sequence_ = operation->sequence;
    return (rest_ ? rest_->added : queue_).push_back(operation);
  }
  late_.push_back(operation);
  std::ranges::push_heap(late_, std::greater{}, &Operation::sequence);
}

void OperationQueue::take(std::uint64_t repeats) {
  front()->repeats -= repeats;
  if (front()->repeats > 0) return;
  if (is_late_first()) {
    std::ranges::pop_heap(late_, std::greater{}, &Operation::sequence);
    return late_.pop_back();
  }
  queue_[head_++].reset();
  if (2 * head_ < queue_.size()) return;
  queue_.erase(queue_.begin(), queue_.begin() + static_cast<std::ptrdiff_t>(std::exchange(head_, 0)));
  if (rest_ && queue_.empty()) [[unlikely]]
    refill();
}

void OperationQueue::spill(SpillFile& file) {
  if (!rest_) {
    const auto second = queue_.begin() + static_cast<std::ptrdiff_t>(head_) + 1;
    rest_ = std::make_unique<Rest>(
        Rest{file, {}, {std::make_move_iterator(second), std::make_move_iterator(queue_.end())}});
    queue_ = std::vector{std::move(queue_[std::exchange(head_, 0)])};
  }
  const auto may_change = [](const OperationPtr& operation) { return operation.use_count() > 1; };
  const std::vector<OperationPtr> added = std::exchange(rest_->added, {});
  for (auto begin = added.begin(); begin != added.end();) {
    constexpr std::ptrdiff_t batch = 1024;
    const auto end = std::find_if(begin, begin + std::min(batch, added.end() - begin), may_change);
    std::vector<Operation> run;
    std::transform(begin, end, std::back_inserter(run), [](const OperationPtr& operation) { return *operation; });
    std::deque<Piece>& pieces = rest_->pieces;
    const auto place = run.empty() ? std::nullopt : file.store(run);
    if (!place) {
      for (const auto last = std::max(end, begin + 1); begin != last; ++begin) pieces.push_back({*begin});
      continue;
    }
    if (pieces.empty() || pieces.back().kept || pieces.back().place + pieces.back().count != *place)
      pieces.push_back({nullptr, *place, 0});
    pieces.back().count += run.size();
    begin = end;
  }
}

void OperationQueue::refill() {
  if (rest_->pieces.empty()) {
    queue_ = std::move(rest_->added);
    return rest_.reset();
  }
  constexpr std::uint64_t batch = 32;
  Piece& piece = rest_->pieces.front();
  std::vector<Operation> run(std::min(piece.count, batch));
  if (!run.empty()) rest_->file.load(piece.place, run);
  if (piece.kept) queue_.push_back(std::move(piece.kept));
  std::ranges::transform(run, std::back_inserter(queue_), copy_of);
  piece.place += run.size();
  piece.count -= run.size();
  if (piece.count == 0) rest_->pieces.pop_front();
}

}  // namespace hpctrace::trace
