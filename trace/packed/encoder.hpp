// Takes a run of one rank's events, and gives their stored form. See columns.hpp.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "trace/model/number_map.hpp"
#include "trace/packed/columns.hpp"

namespace hpctrace::packed {

// The type of the events that count skipped calls. It has the number 0, and any other its index plus one.
const trace::Type& skipped_calls_type();

// Every attribute is kept, but for the scalar of a site: `Event::site` stands for that.
class Encoder {
 public:
  // It enters each type that it meets in `types`.
  explicit Encoder(TypeTable& types) : types_(&types) {}

  // Times must not fall.
  void add(const trace::Event& event);

  [[nodiscard]] std::size_t size() const { return times_.size(); }
  // Whether it can take no more.
  [[nodiscard]] bool is_full() const { return size() == most_events || text_bytes_ > most_column_bytes / 16; }
  // These three need an event.
  [[nodiscard]] trace::Time first_time() const { return trace::Time(times_.front()); }
  [[nodiscard]] trace::Time last_time() const { return trace::Time(times_.back()); }
  // It is then empty again.
  std::string finish();

 private:
  struct Column {
    std::uint32_t kind = 0;
    std::uint8_t attribute = 0;
    std::uint8_t register_number = 0;
    std::vector<std::uint64_t> values;
    // For each Base but the clock.
    std::array<std::vector<std::uint64_t>, 3> differences;
    Base base = Base::own;
  };
  struct Kind {
    const trace::Type* type = nullptr;
    std::uint32_t events = 0;
    std::uint32_t varying = 0;  // A bit for each attribute that has a column.
    std::array<std::uint64_t, most_attributes> first{};
    std::array<std::uint32_t, most_attributes> column{};
    std::array<std::uint64_t, 1 + max_variable_fields> last_texts{};
    // Of its gaps in time, from the rank's last event and from its thread's.
    std::array<std::uint64_t, 2> gap_bits{};
  };
  struct Thread {
    std::uint32_t number = 0;
    std::vector<std::uint32_t> entered;  // By depth: the kind of the open slice, plus one.
    std::uint64_t last_time = 0;
  };
  using Sections = std::vector<std::string>;

  std::uint32_t place_of_thread(std::uint32_t number);
  std::uint32_t kind_of(const trace::Event& event, Thread& thread);
  std::uint64_t number_of(std::string_view text, std::uint64_t& last);
  void start_column(std::uint32_t kind, std::size_t attribute);

  void find_differences(Sections& sections);
  void choose_bases();
  void write_kinds(Sections& sections);
  void write_column(const Column& column, std::uint64_t& initial, bool is_shared, Sections& sections) const;
  void write_order(Sections& sections) const;
  std::string write_times(Sections& sections);

  TypeTable* types_;
  std::vector<Thread> threads_;
  trace::NumberMap<std::uint32_t> thread_places_;  // Plus one, as are the next.
  trace::NumberMap<std::uint32_t> kind_by_key_;
  std::vector<Kind> kinds_;
  std::vector<Column> columns_;
  std::deque<std::string> texts_{std::string()};
  std::unordered_map<std::string_view, std::uint64_t> text_numbers_;
  std::size_t text_bytes_ = 0;

  // For each event.
  std::vector<std::uint32_t> thread_of_;
  std::vector<std::uint32_t> kind_of_;
  std::vector<std::uint64_t> times_;
};

}  // namespace hpctrace::packed
