// Turns one process's records, in time order, into finished events: it nests slices, ends a worker's slices with
// its region, and adds source lines and labels.
#pragma once

#include "trace/model/integrity.hpp"
#include "trace/symbols/site_resolver.hpp"

namespace hpctrace::trace {

// Direct mode's reader adds this text field to user::region_enter.
inline constexpr std::string_view region_label_field = "label";

inline constexpr const char* overwritten_note = "only the last events of each thread were kept.";

class Assembler {
 public:
  struct Thread {
    struct Detail {
      SiteId site;
      std::uint64_t subject;  // The region, the task, or a wrapped call's correlation id.
    };

    std::uint32_t number = 0;
    SliceStack<Type> slices;
    std::vector<Detail> details;  // One for each slice.
    // The depth of an open barrier whose true end is not known, or 0. libomp reports the end of a worker's last barrier
    // only when its next region starts, and the end of this one's region is in a gap.
    std::size_t open_ended = 0;
    bool was_overwritten = false;  // Up to the gap that comes next.
  };

  Assembler(Catalog& catalog, Symbolizer& symbolizer, int rank, Integrity& integrity);

  Thread& thread(std::uint32_t number);
  // Takes each definition ahead of time, where that is possible: a module is defined just after the first call from it,
  // and MPI's word on the job's size, which comes late, beats the launcher's.
  void foresee(const Event& definition);

  void add(Thread& thread, const Type& type, Time time, Values values, EventSink& sink);

 private:
  enum class Special : std::uint8_t {
    none,
    region,
    member,
    task,
    task_create,
    barrier,
    finalize,
    user_region,
    region_name,
    gap,
    abort,
    core,
    definition  // It only serves decoding.
  };

  struct Handling {
    explicit Handling(const Type& type);

    Special special = Special::none;
    const Field* label = nullptr;
    const Field* correlation = nullptr;
  };
  struct Region {
    SiteResolver::Resolved origin;
    const Thread* primary = nullptr;
    std::vector<Thread*> workers;
  };

  void enter(Thread& thread, const Handling& handling, Event& event, EventSink& sink);
  void leave(Thread& thread, Event& event, EventSink& sink);
  void end_slices_down_to(std::size_t depth, Thread& thread, Time time, EventSink& sink);
  void end_user_regions(const Event& cause, Thread& thread, EventSink& sink);
  void note_finalized();
  void take_note(const Event& event);
  std::string_view openmp_label(const Event& event);
  std::string_view gap_label(Thread& thread, std::uint64_t events);
  std::string_view region_label(const Handling& handling, const Event& event);
  void emit(const Event& event, EventSink& sink);

  Catalog& catalog_;
  SiteResolver sites_;
  int rank_;
  Integrity& integrity_;
  PerType<Handling> handling_;
  std::map<std::uint32_t, Thread> threads_;
  std::map<std::uint64_t, Region> regions_;
  std::unordered_map<std::uint64_t, SiteResolver::Resolved> task_origins_;
  std::unordered_map<std::uint64_t, std::string> labels_;
  std::unordered_map<std::uint64_t, std::string> region_names_;
  std::uint64_t wrapped_calls_ = 0;
  Scalars correlated_{};
  bool is_aborting_ = false;
  bool has_world_ = false;
  bool has_gaps_ = false;
};

}  // namespace hpctrace::trace
