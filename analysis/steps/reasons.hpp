// Which thread, activity and functions make some steps take longer than others.
#pragma once

#include "analysis/steps/statistics.hpp"
#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::steps {

// With the other workers. The root has the questions and the job's steps, and gets the answers.
// A rank that has no steps of its own is looked at during the job's.
void find_reasons(Pass& pass, const std::vector<Question>& questions, const Intervals& of_job,
                  const std::map<int, Intervals>& by_rank);

}  // namespace hpctrace::analysis::steps
