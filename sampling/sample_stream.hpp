// Where a thread's samples go. It never waits and never allocates, so it serves in a signal handler.
#pragma once

#include <optional>

#include "core/ring/ring_writer.hpp"
#include "sampling/plan.hpp"

namespace hpctrace::sampling {

// It outlives its thread, and passes its ring on to the next.
class SampleStream {
 public:
  [[nodiscard]] bool is_open() const noexcept { return is_open_; }
  // For the calling thread. False if there is no room; a later try may find some.
  bool open() noexcept;
  // The thread has since got its number.
  void define_number() const noexcept;
  void close() noexcept;
  // After `close`.
  void give_up_ring() noexcept;

  // The rest only while it is open. False if the ring is full.
  template <class... Fields>
  bool add(Ticks now, const Event<Fields...>& event, const std::type_identity_t<Fields>&... values) noexcept {
    writer().append(now, event, values...);
    return writer().is_storing();
  }
  RingWriter& writer() noexcept { return *writer_; }  // NOLINT(bugprone-unchecked-optional-access)

 private:
  class Writer final : public RingWriter {
   public:
    explicit Writer(Ring ring) noexcept : RingWriter(ring, plan.clock) {}
    ~Writer() override { ring().header().retired.store(true, std::memory_order_release); }

    // In a flight recorder, the next thread would overwrite this one's last records.
    bool leave() noexcept { return !ring().overwrites() && end_stream(plan.now()); }

   private:
    void on_packet_full(std::uint64_t bytes, std::uint64_t records) noexcept override {
      plan.transport->count_packet(bytes, records);
    }
    void on_filling() noexcept override { plan.transport->ask_for_draining(); }
    bool wait_for_room(bool /*first_try*/) noexcept override { return false; }
    void on_unstored(std::string_view /*record*/) noexcept override {}
    void on_interrupted(Ticks /*now*/) noexcept override {}
  };

  bool is_open_ = false;
  std::uint32_t stream_ = 0;
  std::span<char> memory_;
  std::optional<Writer> writer_;
};

}  // namespace hpctrace::sampling
