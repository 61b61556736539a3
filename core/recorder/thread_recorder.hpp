// One thread's recording state.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "core/ring/ring_writer.hpp"
#include "core/support/file.hpp"

namespace hpctrace {

class DirectStream;
class Transport;

struct AddressRange {
  std::uintptr_t begin;
  std::uintptr_t end;

  [[nodiscard]] bool contains(std::uintptr_t address) const { return address >= begin && address < end; }
};

// Where one stream's records go: into a ring, or else straight to `direct`. With neither, they are only counted.
struct StreamStorage {
  Mapping memory;
  Ring ring;
  DirectStream* direct = nullptr;
  std::atomic<std::uint64_t>* dropped = nullptr;
};

class ThreadRecorder final : public RingWriter {
 public:
  // Without a transport, it records nothing.
  ThreadRecorder(Transport* transport, std::uint32_t stream) noexcept;
  ~ThreadRecorder() override;

  using RingWriter::clock;
  [[nodiscard, gnu::always_inline]] Ticks now() const noexcept {
    if (clock() == ClockKind::cycle_counter) [[likely]]
      return read_ticks(ClockKind::cycle_counter);
    return read_other_clock();
  }

  // Appends, and sees to it that the trace knows the module of each call site.
  template <Layout layout = Layout::compact, class... Fields>
  [[gnu::always_inline]] char* add(Ticks time, const Event<Fields...>& event,
                                   const std::type_identity_t<Fields>&... values) noexcept {
    const Busy busy(*this);
    (know(values), ...);
    return append<layout>(time, event, values...);
  }

  void mark_pause() noexcept {
    if (!paused_ && !busy_) begin_pause();
  }
  // The process has resumed. Other threads say so with their next record.
  void mark_resume() noexcept;
  // Appends without ending the pause.
  template <class... Fields>
  char* add_during_pause(const Event<Fields...>& event, const std::type_identity_t<Fields>&... values) noexcept {
    const Busy busy(*this);
    stays_paused_ = true;
    char* const start = append<Layout::literal>(now(), event, values...);
    stays_paused_ = false;
    if (paused_) interrupt();
    return start;
  }

  // In mid-record. Whoever finds it so is a signal handler, or has jumped out of one, and takes `further()`.
  [[nodiscard]] bool is_busy() const noexcept { return busy_; }
  ThreadRecorder& further() noexcept;

  // For a thread that has ended. True if another can take this recorder over.
  bool leave() noexcept;
  bool take_over(std::uint32_t thread) noexcept;
  // In a forked child, where the ring is still the parent's.
  void abandon() noexcept;

 private:
  static constexpr unsigned page_bits = 12;

  // Its fences cost nothing: they only keep the compiler from moving the record's stores out of its lifetime.
  class Busy {
   public:
    [[gnu::always_inline]] explicit Busy(ThreadRecorder& recorder) noexcept : flag_(recorder.busy_) {
      flag_ = true;
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    [[gnu::always_inline]] ~Busy() {
      std::atomic_signal_fence(std::memory_order_seq_cst);
      flag_ = false;
    }

   private:
    bool& flag_;
  };

  ThreadRecorder(Transport* transport, std::uint32_t stream, StreamStorage storage) noexcept;

  template <class T>
  void know(const T& /*value*/) noexcept {}
  void know(Site site) noexcept {
    const std::uintptr_t page = static_cast<std::uintptr_t>(site) >> page_bits;
    if (known_pages_[page % known_pages_.size()] != page) [[unlikely]]
      learn(site);
  }
  [[nodiscard, gnu::visibility("default")]] Ticks read_other_clock() const noexcept;
  [[gnu::visibility("default")]] void learn(Site site) noexcept;
  [[gnu::visibility("default")]] void begin_pause() noexcept;

  void on_packet_full(std::uint64_t bytes, std::uint64_t events) noexcept override;
  bool claim(std::span<char> slot) noexcept override;
  void on_filling() noexcept override;
  bool wait_for_room(bool first_try) noexcept override;
  [[gnu::visibility("default")]] void on_unstored(std::string_view record) noexcept override;
  void on_interrupted(Ticks time) noexcept override;

  bool busy_ = false;
  std::array<std::uintptr_t, 256> known_pages_{};
  std::vector<AddressRange> known_modules_;
  bool paused_ = false;
  bool stays_paused_ = false;

  Transport* transport_;
  std::uint32_t stream_;
  StreamStorage storage_;
  std::unique_ptr<ThreadRecorder> further_;
  std::chrono::steady_clock::time_point waiting_since_;
  // The count of released packets when this thread last gave up waiting. It waits again once that has moved.
  std::optional<std::uint64_t> gave_up_at_;
};

}  // namespace hpctrace
