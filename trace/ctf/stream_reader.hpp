// Reads one rank's stream file, and trusts none of it.
#pragma once

#include <bit>

#include "core/support/file.hpp"
#include "trace/ctf/layout.hpp"

namespace hpctrace::ctf {

class StreamReader final : public trace::EventSource {
 public:
  // What decoding needs of one type, laid out for speed.
  struct Plan {
    struct Step {
      std::uint64_t mask;
      std::uint64_t sign;
      std::uint64_t declared_mask;
      std::uint8_t width;  // 0 for a text or list.
      std::uint8_t slot;
      bool is_text;
    };

    Plan() = default;
    Plan(const trace::Type& declared, std::uint32_t id, const Widths& widths);

    const trace::Type* type = nullptr;
    bool is_enumerated = false;
    std::vector<Step> steps;
    std::uint8_t function_width = 0;
    std::uint8_t path_width = 0;
    // A task stores its site only in its label.
    bool has_site_in_label = false;
    std::string last_label;
    trace::SiteId last_site = trace::unknown_site;
  };

  struct Shared {
    const Contents& contents;
    std::size_t shortest_turn;  // In events. A reader gives that many, even past its limit.
    bool holds_packets;         // In memory between turns, which thousands of readers cannot afford.
    std::vector<Plan> plans;    // By `place_of` their id.
    const std::unordered_map<std::string, trace::SiteId>& sites_by_brief;
    std::size_t site_count;
    std::size_t path_count;
    // Sent where packets are missing, so that analyses know.
    const trace::Type* gap;
    const trace::Type* gap_end;
    trace::Integrity& integrity;
  };

  static std::size_t place_of(std::uint64_t id) { return std::rotl(static_cast<std::uint16_t>(id), 1); }

  // It passes over the packets that end before `from`.
  StreamReader(fs::path path, int rank, Shared& shared, trace::Time from = {});

  [[nodiscard]] trace::Time next_time() const override { return gap_ != 0 ? gap_time_ : event_.time; }
  void read_until(trace::Time limit, trace::EventSink& sink) override;

 private:
  void pass_over(std::uint64_t time);
  void advance();
  bool decode();
  template <class Input>
  bool decode_from(Input bytes);
  trace::SiteId site_in_label(Plan& plan) const;
  [[nodiscard]] bool is_ours(std::string_view packet) const;
  bool open_next_packet();
  void keep_to_one_step();
  void skip_to(std::uint64_t event_number);
  void send_gap(trace::EventSink& sink);

  fs::path path_;
  Mapping file_;
  std::uint64_t expected_events_;
  Shared& shared_;

  std::size_t next_packet_ = 0;
  std::size_t forgotten_ = 0;
  std::optional<std::size_t> kept_;  // Where the one step begins that is mapped.
  std::string_view rest_;
  std::optional<std::size_t> first_damage_;
  bool is_foreign_ = false;
  std::uint64_t events_seen_ = 0;
  std::uint64_t time_ = 0;
  std::uint64_t gap_ = 0;
  trace::Time gap_time_{};

  trace::Event event_;
  Scalars scalars_{};
  std::array<std::string_view, max_variable_fields> variables_;
};

}  // namespace hpctrace::ctf
