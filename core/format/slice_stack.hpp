// The slices open on one thread. It gives each its depth and OpenMP context, and keeps them properly nested
// when the runtime leaves out an end: for finished traces and direct mode alike.
#pragma once

#include <vector>

#include "core/format/record_decoder.hpp"

namespace hpctrace {

struct OmpContext {
  std::uint32_t thread = 0;    // The number in the innermost team.
  std::uint64_t parallel = 0;  // 0 outside any parallel region.
};

// What nesting needs to know of an _enter or _exit type.
struct SliceRules {
  SliceRules() = default;
  explicit SliceRules(const EventType& type)
      : kind(std::hash<std::string>{}(type.provider + type.stem)),
        is_task(type.is_slice(omp::task_enter, omp::implicit_task_enter)),
        is_named(type.is_named()),
        parallel(type.is(omp::implicit_task_enter) ? type.fields.data() : nullptr) {}

  std::size_t kind = 0;  // The same for both ends of a slice.
  bool is_task = false;
  bool is_named = false;
  const Field* parallel = nullptr;  // Of the slice that joins a team: its region.
};

// `Type` has the member `SliceRules rules`.
template <class Type>
class SliceStack {
 public:
  struct Slice {
    const Type* type;
    OmpContext context;
    std::uint64_t region;  // The number of its name, else 0.
  };

  [[nodiscard]] std::size_t depth() const { return slices_.size(); }
  [[nodiscard]] const Slice& top() const { return slices_.back(); }
  [[nodiscard]] const Slice& at(std::size_t level) const { return slices_[level]; }
  [[nodiscard]] OmpContext context() const { return slices_.empty() ? OmpContext{} : top().context; }

  void push(const Type& type, Values values) {
    OmpContext inside = context();
    if (type.rules.parallel != nullptr) {
      const auto task = values.as<omp::implicit_task_enter>();
      inside = {.thread = task.omp_thread, .parallel = task.parallel};
    }
    slices_.push_back({&type, inside, region_of(type, values)});
  }

  void pop() { slices_.pop_back(); }

  // The depth, from 1, of the slice that this exit ends, or 0 if it ends none. What lies deeper ends with it.
  // It looks no further than the running task: an untied one may have begun the slice on another thread.
  [[nodiscard]] std::size_t depth_ended_by(const Type& exit, Values values) const {
    for (std::size_t level = slices_.size(); level > 0; --level) {
      const SliceRules& open = slices_[level - 1].type->rules;
      if (open.kind == exit.rules.kind && slices_[level - 1].region == region_of(exit, values)) return level;
      if (open.is_task) break;
    }
    return 0;
  }

  // The depth that is left without the user regions on top, which end with their thread.
  [[nodiscard]] std::size_t depth_below_user_regions() const {
    std::size_t level = slices_.size();
    while (level > 0 && slices_[level - 1].type->rules.is_named) --level;
    return level;
  }

 private:
  static std::uint64_t region_of(const Type& type, Values values) {
    return type.rules.is_named ? values.scalars[0] : 0;
  }

  std::vector<Slice> slices_;
};

}  // namespace hpctrace
