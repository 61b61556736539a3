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
  // Once it is finished: adds what a reader must know of this rank's file.
  void describe(int rank, Contents& contents) const;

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
    std::uint8_t function_width = 0;
    std::uint8_t path_width = 0;
    std::array<bool, 2> is_used{};  // Plain, and enumerated.
  };

  void plan_for(const trace::Type& type, std::uint32_t id, Plan& plan);
  char* put_text(char* cursor, std::string_view text, bool is_enumerated);
  void begin_packet(std::uint64_t time);
  void end_packet();

  DurableFile file_;
  const Widths& widths_;
  std::uint64_t depth_excess_;
  std::uint64_t number_excess_;
  std::uint64_t parallel_excess_;
  std::uint64_t path_excess_;
  std::uint64_t overflow_ = 0;  // Bits that did not fit.
  trace::PerType<Plan> plans_;
  decltype(Contents::types) types_used_;
  decltype(Contents::texts) texts_;
  std::vector<std::uint32_t> checksums_;
  std::uint64_t events_ = 0;
  std::uint64_t last_time_ = 0;
  PacketStart start_{};
  char* packet_ = nullptr;
  char* cursor_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace hpctrace::ctf
