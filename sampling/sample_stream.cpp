#include "sampling/sample_stream.hpp"

#include "core/events/sampling.hpp"
#include "core/support/system_calls.hpp"

namespace hpctrace::sampling {
namespace {

std::uint32_t choose_stream() {
  static constinit std::atomic<std::uint32_t> others = 0;
  if (const auto number = number_of_this_thread()) return sample_stream + *number;
  return sample_stream + unnumbered + (thread_id() == getpid() ? 0 : ++others);
}

}  // namespace

bool SampleStream::open() noexcept {
  if (is_open_) return true;
  stream_ = choose_stream();
  if (writer_ && !writer_->begin_stream(plan.now(), stream_)) give_up_ring();
  if (!writer_) memory_ = plan.transport->open_sample_ring(stream_);
  if (!writer_ && !memory_.empty()) writer_.emplace(Ring::attach(memory_));
  is_open_ = writer_.has_value();
  return is_open_;
}

void SampleStream::define_number() const noexcept {
  const auto number = number_of_this_thread();
  if (is_open_ && is_unnumbered(stream_) && number) Definitions().add(numbered, stream_, *number);
}

void SampleStream::close() noexcept {
  if (!std::exchange(is_open_, false) || !writer_) return;
  writer_->clear_pending();
  if (!writer_->leave()) give_up_ring();
}

void SampleStream::give_up_ring() noexcept {
  if (!writer_) return;
  writer_.reset();
  syscall(SYS_munmap, memory_.data(), memory_.size());
}

}  // namespace hpctrace::sampling
