// Collector mode: records go through rings in the job's shared memory.
#pragma once

#include <unistd.h>

#include "core/recorder/job_member.hpp"
#include "core/recorder/transport.hpp"

namespace hpctrace {

class ShmTransport final : public Transport {
 public:
  explicit ShmTransport(JobMember member) : member_(std::move(member)) { block().pid = getpid(); }

  [[nodiscard]] ClockKind clock() const override { return shm().control().clock; }
  [[nodiscard]] std::atomic<std::uint8_t>& paused() override { return block().paused; }
  StreamStorage open_stream(std::uint32_t thread) override;
  std::span<char> open_sample_ring(std::uint32_t stream) noexcept override;
  void count_thread() noexcept override { ++block().threads; }
  void set_world(int rank, int size) override { member_.set_world(rank, size); }
  void prepare_abort() override { member_.prepare_abort(); }
  bool is_new_warning(std::string_view message) override { return shm().is_new_warning(message); }
  void count_packet(std::uint64_t bytes, std::uint64_t events) noexcept override;
  void ask_for_draining() noexcept override { shm().control().collector_wakeup.notify(); }
  bool is_draining() noexcept override { return member_.is_draining(); }
  void finish() override { member_.finish(); }

 private:
  [[nodiscard]] const Settings& settings() const { return member_.settings(); }
  [[nodiscard]] const ShmFolder& shm() const { return member_.shm(); }
  [[nodiscard]] ProcessBlock& block() const { return member_.block(); }
  [[nodiscard]] std::size_t ring_size(std::uint32_t thread, std::uint32_t earlier_rings) const;
  [[nodiscard]] std::size_t sample_ring_size() const noexcept;
  // Empty if that fails, with the reason in errno.
  [[nodiscard]] Mapping create_ring_file(StreamId stream) const;

  JobMember member_;
  std::string first_ring_file_ = shm().ring_file({block().id, block().rank, 0});
};

}  // namespace hpctrace
