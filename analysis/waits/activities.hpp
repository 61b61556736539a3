// Numbers for all that a thread can be doing, and for the phases in which it does so.
#pragma once

#include <map>
#include <set>

#include "analysis/model/diagnosis.hpp"
#include "trace/model/number_map.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::analysis::waits {

using ActivityId = std::uint32_t;

// Where an activity's time belongs, unless it is a wait.
enum class Part : std::uint8_t { work, mpi, openmp, idle, unrecorded, device };

class Activities {
 public:
  static constexpr ActivityId unrecorded = 0;
  static constexpr ActivityId idle = 1;
  static constexpr ActivityId last_work = 2;  // With no call after it to name it.

  struct Entry {
    Activity activity;
    Part part = Part::unrecorded;
    PhaseId phase = no_phase;
    ActivityId plain = unrecorded;  // The same, outside any phase.
    bool is_poll = false;
    bool is_probe = false;
  };

  // With the two numbers above. A table that workers have agreed on has its own order.
  static Activities for_reading();

  ActivityId add(Activity::Kind kind, Part part, const std::string& name, SiteId site);
  ActivityId in_phase(ActivityId plain, PhaseId phase) { return phase == no_phase ? plain : combine(plain, phase); }
  // For a region that begins then. Each rank has only so many.
  PhaseId phase_named(std::string_view name, Time time, std::set<PhaseId>& of_rank);

  // With the other workers, once all is read: all get the same table. Returns the new number for each old one.
  std::vector<ActivityId> agree(trace::Workers& workers);

  [[nodiscard]] const Entry& operator[](ActivityId id) const { return entries_[id]; }
  // Outside any phase.
  [[nodiscard]] ActivityId id_of(const Activity& activity) const;
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool has_kernels() const { return has_kernels_; }
  [[nodiscard]] bool has_polls_or_probes() const { return has_polls_or_probes_; }
  [[nodiscard]] const std::vector<std::string>& phase_names() const { return phase_names_; }

 private:
  ActivityId combine(ActivityId plain, PhaseId phase);
  PhaseId add_phase(std::string_view name);

  std::vector<Entry> entries_{Entry{}};
  std::map<std::tuple<Activity::Kind, Part, std::string, SiteId>, ActivityId> ids_;
  NumberMap<ActivityId> combined_;
  std::vector<std::string> phase_names_{""};
  std::vector<Time> phase_starts_{Time{}};
  std::map<std::string, PhaseId, std::less<>> phase_ids_;
  bool has_polls_or_probes_ = false;
  bool has_kernels_ = false;
};

}  // namespace hpctrace::analysis::waits
