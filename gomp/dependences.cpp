#include "gomp/dependences.hpp"

#include <algorithm>

#include "gomp/thread.hpp"

namespace hpctrace::gomp {
namespace {

using enum DependenceKind;

// GCC numbers the kinds before this as OMPT does. Outside a depend object, it passes `out` as `inout`.
constexpr std::uintptr_t gcc_inoutset = 5;

// Bounds the memory of a task that never waits. libgomp keeps at most 64 unfinished tasks for each thread.
constexpr std::size_t remembered_tasks = 1 << 16;

}  // namespace

void Dependences::add(Id task, void* const* clauses) {
  const auto number = [clauses](std::size_t index) { return std::bit_cast<std::size_t>(clauses[index]); };
  // Counts, and then addresses by kind. The longer form begins with a zero, and may end with depend objects.
  const bool is_long = number(0) == 0;
  const std::size_t count = number(is_long ? 1 : 0);
  if (count == 0) return;
  const std::size_t writes = number(is_long ? 2 : 1);
  const std::size_t exclusive = writes + (is_long ? number(3) : 0);
  const std::size_t direct = is_long ? exclusive + number(4) : count;
  for (std::size_t index = 0; index < count; ++index) {
    void* const item = clauses[(is_long ? 5 : 2) + index];
    if (index < direct) {
      add(task, index < writes ? inout : index < exclusive ? mutexinoutset : in, item);
    } else {
      const auto* object = static_cast<void* const*>(item);
      const auto kind = std::bit_cast<std::uintptr_t>(object[1]);
      add(task, kind == gcc_inoutset ? inoutset : static_cast<DependenceKind>(kind), object[0]);
    }
  }
  std::ranges::sort(predecessors_);
  for (Id last = 0; const Id predecessor : predecessors_) {
    if (predecessor != task && predecessor != std::exchange(last, predecessor)) record(task_edge, predecessor, task);
  }
  predecessors_.clear();
  if (++tasks_ % remembered_tasks == 0)
    std::erase_if(variables_, [&](const auto& entry) { return entry.second.last_use + remembered_tasks < tasks_; });
}

void Dependences::add(Id task, DependenceKind kind, const void* address) {
  record(task_depends, task, kind, hpctrace::address(address));
  Variable& variable = variables_[address];
  std::vector<Id>& readers = variable.readers;
  variable.last_use = tasks_;
  if (kind == in || readers.empty()) predecessors_.push_back(variable.writer);
  if (kind == in) {
    if (readers.size() == 2 * remembered_tasks) readers.erase(readers.begin(), readers.begin() + remembered_tasks);
    readers.push_back(task);
  } else {
    predecessors_.insert(predecessors_.end(), readers.begin(), readers.end());
    readers.clear();
    variable.writer = task;
  }
}

void Thread::delete_dependences() const noexcept { delete dependences; }

}  // namespace hpctrace::gomp
