// Writes one rank's events to its CTF stream file.
#pragma once

#include "tools/ctf/durable_file.hpp"
#include "tools/ctf/layout.hpp"

namespace hpctrace::ctf {

class StreamWriter final : public trace::EventSink {
 public:
  StreamWriter(const fs::path& path, std::size_t number_width,
               DurableFile::Company company = DurableFile::Company::few);

  void add(const trace::Event& event) override;
  // Returns with the file safely on disk.
  void finish();

  [[nodiscard]] std::uint64_t events() const { return events_; }
  [[nodiscard]] const std::vector<const trace::Type*>& types_used() const { return types_used_; }

 private:
  struct Plan {
    struct Step {
      FieldKind kind;
      std::uint8_t slot;
      std::uint8_t width;
    };

    explicit Plan(const trace::Type& type);

    std::vector<Step> steps;
    bool is_used = false;
  };

  void begin_packet(std::uint64_t time);
  void end_packet();

  DurableFile file_;
  std::size_t number_width_;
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
