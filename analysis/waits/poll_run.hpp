// The trace has only the sum of a run of failed polls. It is put at the run's end, next to the poll that succeeds.
#pragma once

#include "analysis/waits/timeline_writer.hpp"
#include "core/events/mpi_meanings.hpp"

namespace hpctrace::analysis::waits {

struct PollRun {
  void add(const Event& event, ActivityNames& all_names) {
    const auto polls = event.as<pmpi::failed_polls>();
    if (mpi::meaning_of(polls.function).is_local_query) return;
    if (count == 0) names = all_names.of_call(std::string(polls.function), all_names.catalog.place_of(event));
    count += polls.count;
    busy = std::min(busy + polls.busy, Time::max() / 2);
  }

  // Returns the time between the polls, if that counts as work.
  Time end(Time time, TimelineWriter& writer, Activities& activities) const {
    // A bare loop takes far less, but the mean also holds the times at which the thread had lost its core.
    constexpr Time least_work = std::chrono::microseconds(5);
    if (count == 0 || !writer.innermost().is_work) return {};
    const Time span = std::max(time - since, Time{});
    const Time between = span - std::min(busy, span);
    const bool only_polls = static_cast<std::uint64_t>(between / least_work) < count;
    writer.cut(only_polls ? since : since + between, names.before);
    writer.append(time, activities.in_phase(names.inside, writer.innermost().phase));
    return only_polls ? Time{} : between;
  }

  Time since{};
  Names names{};
  Time busy{};
  std::uint64_t count = 0;
};

}  // namespace hpctrace::analysis::waits
