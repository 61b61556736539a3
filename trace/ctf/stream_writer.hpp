// Writes one rank's events to its CTF stream file.
#pragma once

#include "trace/ctf/durable_file.hpp"
#include "trace/ctf/layout.hpp"

namespace hpctrace::ctf {

// From a writer that was given a value which its widths do not hold.
struct TooNarrow : std::exception {};

class StreamWriter final : public trace::EventSink {
 public:
  StreamWriter(const fs::path& path, const Widths& widths, DurableFile::Company company = DurableFile::Company::few);

  void add(const trace::Event& event) override;
  // Returns with the file safely on disk.
  void finish();

  [[nodiscard]] std::uint64_t events() const { return events_; }
  [[nodiscard]] const std::vector<const trace::Type*>& types_used() const { return types_used_; }

 private:
  struct Plan {
    struct Step {
      std::uint64_t sign;
      std::uint64_t excess;  // The declared bits that are not stored.
      FieldKind kind;
      std::uint8_t slot;
      std::uint8_t width;
    };

    explicit Plan(const trace::Type& /*type*/) {}

    std::vector<Step> steps;
    bool is_used = false;
  };

  void plan_for(const trace::Type& type, Plan& plan);
  void begin_packet(std::uint64_t time);
  void end_packet();

  DurableFile file_;
  const Widths& widths_;
  std::uint64_t depth_excess_;
  std::uint64_t number_excess_;
  std::uint64_t parallel_excess_;
  std::uint64_t overflow_ = 0;  // Bits that did not fit.
  trace::PerType<Plan> plans_;
  std::vector<const trace::Type*> types_used_;
  std::uint64_t events_ = 0;
  std::uint64_t last_time_ = 0;
  PacketStart start_{};
  char* packet_ = nullptr;
  char* cursor_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace hpctrace::ctf
