// The writing end of a ring: the recording path.
#pragma once

#include "core/events/core.hpp"
#include "core/format/record.hpp"
#include "core/ring/ring.hpp"

namespace hpctrace {

class RingWriter {
 public:
  RingWriter(const RingWriter&) = delete;
  RingWriter& operator=(const RingWriter&) = delete;

  // No lock, atomic read-modify-write, allocation or system call. Returns where the record begins.
  template <Layout layout = Layout::compact, class... Fields>
  [[gnu::always_inline]] char* append(Ticks now, const Event<Fields...>& event,
                                      const std::type_identity_t<Fields>&... values) noexcept {
    const std::size_t bound = record_size_bound(values...);
    if (reinterpret_cast<std::uintptr_t>(cursor_) + bound > limit_ || (now - last_) >> 32 != 0) [[unlikely]] {
      now = make_room(now, bound);
    }
    return put<layout>(now, event.id, values...);
  }

  // Neither touches the packets, so a signal handler may append meanwhile. Only with a ring.
  template <class... Fields>
  void set_pending(Ticks now, const Event<Fields...>& event, const std::type_identity_t<Fields>&... values) noexcept {
    static_assert(2 * record_header_size + (sizeof now + ... + sizeof values) <= sizeof(PendingRecord::bytes));
    PendingRecord& pending = ring_.header().pending;
    const std::uint32_t state = clear_pending();
    // A reader that sees any of the new bytes also sees that the state has changed.
    std::atomic_thread_fence(std::memory_order_release);
    char* const start = pending.bytes.data();
    char* end = encode_record<Layout::literal>(start, history_, core::time_jump.id, 0, count(now));
    end = encode_record<Layout::literal>(end, history_, event.id, 0, values...);
    pending.state.store(state + static_cast<std::uint32_t>(end - start), std::memory_order_release);
  }
  std::uint32_t clear_pending() noexcept {
    std::atomic<std::uint32_t>& state = ring_.header().pending.state;
    const std::uint32_t cleared = (state.load(std::memory_order_relaxed) | PendingRecord::size_mask) + 1;
    state.store(cleared, std::memory_order_relaxed);
    return cleared;
  }

  // Changes whenever a record is added, and whenever the packet is no longer the open one.
  [[nodiscard]] const char* position() const noexcept { return cursor_; }
  [[nodiscard]] std::uint64_t packets_opened() const noexcept { return next_sequence_; }
  [[nodiscard]] Ticks last_time() const noexcept { return last_; }
  [[nodiscard]] bool is_storing() const noexcept { return commit_word_ != nullptr && packet_end_ != nullptr; }

  // The next record opens a new slot, so that the reader can store this one.
  void close_slot() noexcept {
    limit_ = 0;
    packet_end_ = nullptr;
  }
  // For a ring that passes from thread to thread. Neither waits, and both do nothing and return false without room.
  bool end_stream(Ticks now) noexcept;
  bool begin_stream(Ticks now, std::uint32_t thread) noexcept;

 protected:
  // Without a ring, every record goes to `on_unstored`.
  RingWriter(Ring ring, ClockKind clock) noexcept : clock_(clock), ring_(ring), thread_(ring.first_stream().thread) {}
  virtual ~RingWriter() = default;

  virtual void on_packet_full(std::uint64_t /*bytes*/, std::uint64_t /*events*/) noexcept {}
  // Before a slot is first used. The start of the first, `Ring::min_slot_size`, must be there already.
  // False if there is no memory behind it.
  virtual bool claim(std::span<char> /*slot*/) noexcept { return true; }
  // Half the ring is full: time for the reader to look.
  virtual void on_filling() noexcept = 0;
  // The ring is full. Waits a little and returns true, or returns false to have the record dropped.
  virtual bool wait_for_room(bool first_try) noexcept = 0;
  virtual void on_unstored(std::string_view record) noexcept = 0;
  // Comes before the first record after `interrupt`, and may append.
  virtual void on_interrupted(Ticks now) noexcept = 0;

  // Sends the next record through the slow path, so that the fast path needs no test of its own.
  void interrupt() noexcept {
    interrupted_ = true;
    limit_ = 0;
  }
  // Lets go of the ring, which is no longer ours to write.
  void detach() noexcept {
    ring_ = {};
    limit_ = 0;
    packet_end_ = nullptr;
  }
  [[nodiscard]] const Ring& ring() const noexcept { return ring_; }
  [[nodiscard]] bool has_free_slot() const noexcept;
  [[nodiscard]] ClockKind clock() const noexcept { return clock_; }

 private:
  template <Layout layout, class... Fields>
  [[gnu::always_inline]] char* put(Ticks now, EventId id, const Fields&... values) noexcept {
    char* const start = cursor_;
    char* const end = encode_record<layout>(start, history_, id, now - last_, values...);
    cursor_ = end;
    last_ = now;
    if (commit_word_ == nullptr) [[unlikely]] {
      on_unstored({start, end});
      return start;
    }
    committed_ += Committed::one_event + static_cast<std::uint64_t>(end - start);
    // Release: after a kill, the collector reads up to here and must see whole records.
    commit_word_->store(committed_, std::memory_order_release);
    return start;
  }

  // Returns the time to record, which never runs backwards.
  [[gnu::visibility("default"), gnu::cold]] Ticks make_room(Ticks now, std::size_t size) noexcept;
  bool open_next_slot(Ticks now) noexcept;
  [[nodiscard]] std::optional<Ring::Place> next_free_place() noexcept;
  [[nodiscard]] bool claim_next_slot() noexcept;
  void count_open_packet() noexcept;
  void open_packet(Ring::Place place, Ticks now, std::uint16_t flags = 0) noexcept;

  char* cursor_ = nullptr;
  std::uintptr_t limit_ = 0;
  Ticks last_{};
  std::uint64_t committed_ = 0;
  std::atomic<std::uint64_t>* commit_word_ = nullptr;  // Null while records go to `scratch_`.
  ClockKind clock_;
  bool interrupted_ = false;
  History history_;

  Ring ring_;
  char* packet_end_ = nullptr;
  std::uint64_t opened_ = 0;
  Ring::Place place_;  // Of the last packet opened.
  std::uint32_t thread_;
  std::uint64_t next_sequence_ = 0;
  std::uint64_t events_before_packet_ = 0;
  std::array<char, max_record_size> scratch_{};
};

}  // namespace hpctrace
