#include "core/recorder/thread_recorder.hpp"

#include <cerrno>

#include "core/events/core.hpp"
#include "core/recorder/module_map.hpp"
#include "core/recorder/transport.hpp"

namespace hpctrace {
namespace {

using namespace std::chrono_literals;

// Longer than the collector takes to give up on LTTng and turn to its file.
constexpr auto longest_wait = 10s;

}  // namespace

ThreadRecorder::ThreadRecorder(Transport* transport, StreamStorage storage, ClockKind clock) noexcept
    : RingWriter(storage.ring, clock), transport_(transport), storage_(std::move(storage)) {}

ThreadRecorder::~ThreadRecorder() {
  if (ring()) ring().header().retired.store(true, std::memory_order_release);
  if (storage_.direct != nullptr) storage_.direct->close();
}

void ThreadRecorder::abandon() noexcept {
  detach();
  storage_.direct = nullptr;
  storage_.dropped = nullptr;
}

void ThreadRecorder::learn(Site site) noexcept {
  const auto address = static_cast<std::uintptr_t>(site);
  known_pages_[(address >> page_bits) % known_pages_.size()] = address >> page_bits;
  if (std::ranges::any_of(known_modules_, [address](AddressRange range) { return range.contains(address); })) return;
  const int program_errno = errno;
  known_modules_ = define_loaded_modules();
  errno = program_errno;
}

void ThreadRecorder::begin_pause() noexcept {
  append(now(), core::recording_paused);
  paused_ = true;
  interrupt();
}

void ThreadRecorder::on_interrupted(Ticks time) noexcept {
  if (stays_paused_) return;
  paused_ = false;
  append(time, core::recording_resumed);
}

void ThreadRecorder::on_packet_full(std::uint64_t bytes, std::uint64_t events) noexcept {
  if (ring().header().stream.thread != definitions_thread) transport_->count_packet(bytes, events);
}

void ThreadRecorder::on_filling() noexcept { transport_->ask_for_draining(); }

bool ThreadRecorder::wait_for_room(bool first_try) noexcept {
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
    const int program_errno = errno;
    storage_.direct->emit(record);
    errno = program_errno;
  } else if (storage_.dropped != nullptr) {
    storage_.dropped->fetch_add(1, std::memory_order_relaxed);
  }
}

}  // namespace hpctrace
