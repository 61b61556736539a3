// Collector mode: this process's part in the job's shm folder.
#pragma once

#include "core/job/launcher.hpp"
#include "core/job/settings.hpp"
#include "core/job/shm_folder.hpp"
#include "core/recorder/transport.hpp"
#include "core/support/installation.hpp"

namespace hpctrace {

class ShmTransport final : public Transport {
 public:
  // Joins the job. The node's first process also claims the output folder and starts the collector.
  // Throws Error if the process cannot be recorded.
  ShmTransport(Settings settings, const Launch& launch, Installation installation, Environment environment);

  [[nodiscard]] ClockKind clock() const override { return shm_->control().clock; }
  [[nodiscard]] std::atomic<std::uint8_t>& paused() override { return block().paused; }
  StreamStorage open_stream(std::uint32_t thread) override;
  bool is_new_warning(std::string_view message) override { return shm_->is_new_warning(message); }
  void count_packet(std::uint64_t bytes, std::uint64_t events) noexcept override;
  void ask_for_draining() noexcept override { shm_->control().collector_wakeup.notify(); }
  bool is_draining() noexcept override;
  void finish() override;

 private:
  [[nodiscard]] ProcessBlock& block() const { return *block_.as<ProcessBlock>(); }
  void set_up_job(const Launch& launch);
  [[nodiscard]] fs::path claim_node_folder(const Launch& launch) const;
  void register_process(int rank);
  [[nodiscard]] std::size_t ring_size(std::uint32_t thread, std::uint32_t earlier_rings) const;
  void announce_file() noexcept;

  Settings settings_;
  Installation installation_;
  Environment environment_;
  std::optional<ShmFolder> shm_;
  Mapping block_;
  Mapping life_sign_;
};

}  // namespace hpctrace
