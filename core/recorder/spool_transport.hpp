// Collector mode: this process's part in the job's spool.
#pragma once

#include "core/job/launcher.hpp"
#include "core/job/settings.hpp"
#include "core/job/spool.hpp"
#include "core/recorder/transport.hpp"
#include "core/support/installation.hpp"

namespace hpctrace {

class SpoolTransport final : public Transport {
 public:
  // Joins the job. The node's first process also claims the output folder and starts the collector.
  // Throws Error if the process cannot be recorded.
  SpoolTransport(Settings settings, const Launch& launch, Installation installation, Environment environment);

  [[nodiscard]] ClockKind clock() const override { return spool_->control().clock; }
  [[nodiscard]] std::atomic<std::uint8_t>& paused() override { return block().paused; }
  StreamStorage open_stream(std::uint32_t thread) override;
  bool is_new_warning(std::string_view message) override { return spool_->is_new_warning(message); }
  void count_packet(std::uint64_t bytes, std::uint64_t events) noexcept override;
  void ask_for_draining() noexcept override { spool_->control().collector_bell.ring(); }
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
  std::optional<Spool> spool_;
  Mapping block_;
  Mapping life_sign_;
};

}  // namespace hpctrace
