// Folds one process's records into its totals, in time order across its threads. The rules for slices and for the parts
// of a thread's time are those of trace/symbols/assembler.cpp and analysis/waits/.
#pragma once

#include "collector/summary/stream_reader.hpp"
#include "collector/summary/totals.hpp"

namespace hpctrace::summary {

class Fold {
 public:
  Fold() = default;
  // From `save`. Throws Error if that is damaged or of a later format.
  explicit Fold(std::string_view saved);
  [[nodiscard]] std::string save() const;

  // Folds the records before `cut` that it has not had, and marks the packets that it needs no more. The packets of
  // each stream come in their order, and must hold all that was recorded before `cut`.
  void add(std::span<Packet> packets, Ticks cut);
  // The same for samples alone, beyond where the events are folded. A thread that hangs goes on being sampled, which
  // must not push its last events out.
  void add_samples(std::span<Packet> packets, Ticks cut);
  // The streams of these packets that have not ended. `forms` then knows all their events.
  Streams prepare(std::span<Packet> packets);
  // Counts the time of what is still open, and adds up the traffic. Nothing can be folded after it.
  void finish(Ticks end);

  Totals totals;
  Forms forms;

 private:
  struct Cursor {
    Cursor(std::uint32_t its_stream, Forms& known, std::span<Packet* const> packets, std::uint64_t first_event)
        : stream(its_stream), reader(known, packets, first_event) {}

    std::uint32_t stream;
    StreamReader reader;
    Thread* thread = nullptr;  // Null for definitions and samples, and before its first event.
  };

  void add_event(Cursor& cursor);
  void end_round(std::uint32_t stream, const StreamReader& reader);
  void merge_ended_threads();
  void add_point();

  // In fold_slices.cpp.
  void read(Cursor& cursor, Ticks limit);
  bool read_plain_calls(StreamReader& reader, Thread& thread, Ticks limit);
  void enter(std::uint32_t number, Thread& thread, const Form& form, Ticks time, Values values);
  void leave(Thread& thread, const Form& form, Ticks time, const std::uint64_t* scalars);
  void conclude(const Slice& call, const Form& exit, Ticks time, const std::uint64_t* results);
  void push(Thread& thread, const Form& form, Ticks time, const std::uint64_t* scalars, RowId row);
  void pop(Thread& thread, Ticks time);
  void end_slices(Thread& thread, std::uint32_t depth, Ticks time);
  RowId row_of(const Form& form, std::uint32_t variant, std::uint64_t site, RowId parent);
  RowId row_of_instant(const Form& form, Values values, RowId parent);
  RowId add_row(Row row, std::uint64_t key);
  void add_device_work(const Form& form, Values values);
  void add_polls(Thread& thread, const Form& form, Ticks time, Values values, std::uint64_t position);
  void make_worker(Thread& thread);
  void note_work(Ticks time);

  // In fold_events.cpp.
  void define(const Form& form, Ticks time, Values values);
  void add_instant(Cursor& cursor, const Form& form, Ticks time);
  void add_sample(std::uint32_t stream, const Form& form, Values values);
  void start_thread(Thread& thread, Ticks time);
  void backdate(Thread& thread, Ticks born, Part part);
  void set_paused(bool is_paused, Ticks time);
  void lose(std::uint32_t stream, Thread* thread, Ticks time, std::uint64_t events);
  void mark(Ticks time);

  FlatMap<RowId> row_ids_;
};

}  // namespace hpctrace::summary
