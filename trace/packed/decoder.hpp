// Gives back the events that an Encoder took, and trusts none of what it reads.
#pragma once

#include <span>

#include "trace/packed/bytes.hpp"
#include "trace/packed/columns.hpp"

namespace hpctrace::packed {

// What the numbers in the columns may refer to.
struct Definitions {
  const TypeTable& types;
  std::size_t sites = SIZE_MAX;
  std::size_t paths = SIZE_MAX;
};

class Decoder {
 public:
  Decoder(Definitions definitions, int rank) : definitions_(definitions) { event_.rank = rank; }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // `stored` is not needed afterwards. False if it makes no sense.
  bool open(std::string_view stored, trace::Time first_time);
  // False at the end, and at an event that makes no sense.
  bool next();

  // It lasts until the next call.
  [[nodiscard]] const trace::Event& event() const { return event_; }
  // How many events it has not given.
  [[nodiscard]] std::size_t left() const { return left_; }

 private:
  struct Column {
    std::uint64_t* value = nullptr;
    const std::uint64_t* base = nullptr;  // Null for a clock.
    std::uint64_t* shared = nullptr;
    std::uint64_t step = 0;
    std::uint64_t mask = 0;
    Cursor differences;  // Empty if it is steady.
  };
  struct Kind {
    const trace::Type* type = nullptr;
    std::uint64_t* values = nullptr;
    std::uint32_t first_column = 0;
    std::uint32_t end_column = 0;
    std::uint32_t follower = UINT32_MAX;
    std::uint8_t time_class = 0;
    bool follows_thread = false;
  };
  struct Thread {
    std::uint32_t number;
    std::uint32_t last_kind;
    std::uint64_t last_time;
    Cursor kinds;
  };

  bool read_kinds(std::span<Cursor> sections);
  void read_column(Column column, std::span<Cursor> sections);
  std::uint64_t raw_bits(unsigned count);
  std::uint64_t gap(unsigned symbol);
  std::uint64_t clock_reading();
  [[nodiscard]] std::string_view text(std::uint64_t number) const {
    return texts_[number < texts_.size() ? number : 0];
  }

  Definitions definitions_;
  std::string bytes_;
  std::string raw_;
  std::vector<Thread> threads_;
  std::vector<Kind> kinds_;  // The last stands for a thread's start.
  std::vector<Column> columns_;
  std::vector<std::uint64_t> values_;
  std::vector<std::string_view> texts_;
  std::vector<std::uint64_t> registers_;  // The last is written by the columns that have none.
  std::array<Cursor, most_time_classes> time_symbols_;
  Cursor thread_steps_;
  Cursor run_lengths_;
  Cursor clock_offsets_;
  Cursor clock_errors_;

  std::size_t left_ = 0;
  std::uint64_t left_in_run_ = 0;
  std::size_t thread_ = 0;
  std::uint64_t thread_number_ = 0;
  std::uint32_t known_kinds_ = 0;
  std::uint64_t time_ = 0;
  std::uint64_t clock_offset_ = 0;
  std::size_t raw_position_ = 0;  // In bits.

  trace::Event event_;
  std::array<std::string_view, max_variable_fields> variables_;
};

}  // namespace hpctrace::packed
