#include "core/recorder/thread_recorder.hpp"

#include <cerrno>

#include "core/events/core.hpp"
#include "core/events/stacks.hpp"
#include "core/recorder/module_map.hpp"
#include "core/recorder/recorder.hpp"
#include "core/recorder/transport.hpp"
#include "core/support/uninterrupted.hpp"

namespace hpctrace {
namespace {

using namespace std::chrono_literals;

// Longer than the collector takes to give up on LTTng and turn to its file.
constexpr auto longest_wait = 10s;

}  // namespace

ThreadRecorder::ThreadRecorder(Transport* transport, std::uint32_t stream) noexcept
    : ThreadRecorder(transport, stream, transport != nullptr ? transport->open_stream(stream) : StreamStorage()) {}

ThreadRecorder::ThreadRecorder(Transport* transport, std::uint32_t stream, StreamStorage storage) noexcept
    : RingWriter(storage.ring, transport != nullptr ? transport->clock() : ClockKind::monotonic),
      transport_(transport),
      stream_(stream),
      storage_(std::move(storage)) {}

ThreadRecorder::~ThreadRecorder() {
  if (ring()) ring().header().retired.store(true, std::memory_order_release);
  if (storage_.direct != nullptr) storage_.direct->close();
}

ThreadRecorder& ThreadRecorder::further() noexcept {
  if (!further_) {
    const Uninterrupted guard;
    const bool has_number = stream_ < definitions_thread - 2 * further_stream;
    if (!further_)
      further_ = std::make_unique<ThreadRecorder>(has_number ? transport_ : nullptr, stream_ + further_stream);
  }
  return *further_;
}

bool ThreadRecorder::leave() noexcept {
  further_.reset();
  // In a flight recorder, the next thread would overwrite this one's last records.
  return !busy_ && !ring().overwrites() && end_stream(now());
}

bool ThreadRecorder::take_over(std::uint32_t thread) noexcept {
  paused_ = false;
  stream_ = thread;
  return begin_stream(now(), thread);
}

void ThreadRecorder::abandon() noexcept {
  detach();
  transport_ = nullptr;
  storage_.direct = nullptr;
  storage_.dropped = nullptr;
  if (further_) further_->abandon();
}

Ticks ThreadRecorder::read_other_clock() const noexcept { return read_ticks(clock()); }

void ThreadRecorder::learn(Site site) noexcept {
  const auto address = static_cast<std::uintptr_t>(site);
  known_pages_[(address >> page_bits) % known_pages_.size()] = address >> page_bits;
  if (stacks::path_in(address) != 0) return;
  if (std::ranges::any_of(known_modules_, [address](AddressRange range) { return range.contains(address); })) return;
  const Uninterrupted guard;
  known_modules_ = define_loaded_modules();
}

void ThreadRecorder::begin_pause() noexcept {
  const Busy busy(*this);
  append(now(), core::recording_paused);
  paused_ = true;
  interrupt();
}

void ThreadRecorder::mark_resume() noexcept {
  if (!paused_ || busy_) return;
  const Busy busy(*this);
  on_interrupted(now());
}

void ThreadRecorder::on_interrupted(Ticks time) noexcept {
  if (stays_paused_ || !std::exchange(paused_, false)) return;
  const Ticks resumed = gate.resumed_at.load(std::memory_order_relaxed);
  append(resumed > last_time() ? std::min(resumed, time) : time, core::recording_resumed);
}

void ThreadRecorder::on_packet_full(std::uint64_t bytes, std::uint64_t events) noexcept {
  if (stream_ != definitions_thread) transport_->count_packet(bytes, events);
}

// The collector claims a ring's memory soon after it is made, and the thread may get there first. A store to a page
// that cannot be had would be a SIGBUS, and a system call's store only fails.
bool ThreadRecorder::claim(std::span<char> slot) noexcept {
  for (std::size_t at = 0; at < slot.size(); at += std::size_t{1} << page_bits) {
    if (syscall(SYS_getcpu, slot.data() + at, nullptr, nullptr) != 0 && errno == EFAULT) return false;
  }
  return true;
}

void ThreadRecorder::on_filling() noexcept { transport_->ask_for_draining(); }

bool ThreadRecorder::wait_for_room(bool first_try) noexcept {
  const Uncancelled guard;
  RingHeader& header = ring().header();
  const std::uint64_t released = header.released.load(std::memory_order_relaxed);
  if (gave_up_at_ == released) return false;

  const auto time = std::chrono::steady_clock::now();
  if (first_try) waiting_since_ = time;
  if (time - waiting_since_ > longest_wait || (!first_try && !transport_->is_draining())) {
    gave_up_at_ = released;
    return false;
  }
  const std::uint32_t seen = header.room.value();
  transport_->ask_for_draining();
  if (!has_free_slot()) header.room.wait(seen, 20ms);
  return true;
}

void ThreadRecorder::on_unstored(std::string_view record) noexcept {
  if (storage_.direct != nullptr) {
    const Uncancelled guard;
    storage_.direct->emit(record);
  } else if (storage_.dropped != nullptr) {
    storage_.dropped->fetch_add(1, std::memory_order_relaxed);
  }
}

}  // namespace hpctrace
