#include "analysis/model/activity_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace hpctrace::analysis {
namespace {

using Kind = Activity::Kind;

// Empty for the name of a function.
std::string construct_words(std::string name) {
  static const std::map<std::string_view, std::string_view> nouns{{"parallel", "parallel region"},
                                                                  {"teams", "teams region"},
                                                                  {"critical", "critical section"},
                                                                  {"lock", "locked section"},
                                                                  {"test_lock", "locked section"},
                                                                  {"nest_lock", "locked section"},
                                                                  {"test_nest_lock", "locked section"},
                                                                  {"ordered", "ordered section"},
                                                                  {"single", "single block"},
                                                                  {"masked", "masked block"},
                                                                  {"target", "target region"},
                                                                  {"loop", "loop"},
                                                                  {"sections", "sections"},
                                                                  {"task", "task"},
                                                                  {"taskloop", "taskloop"},
                                                                  {"taskwait", "taskwait"},
                                                                  {"barrier", "barrier"},
                                                                  {"reduction", "reduction"},
                                                                  {"worker_start", "workers' start"}};
  if (const auto noun = nouns.find(name); noun != nouns.end()) return std::string(noun->second);
  if (name.starts_with("MPI_") || !(name.ends_with("_loop") || name.ends_with("_barrier") || name.ends_with("_wait")))
    return {};
  std::ranges::replace(name, '_', ' ');
  return name;
}

// Empty unless the program or its device has named it.
std::string labelled(const Activity& activity) {
  switch (activity.kind) {
    case Kind::kernel: return fmt::format("kernel '{}'", activity.name);
    case Kind::device_wait: return fmt::format("wait for a device in {}", activity.name);
    case Kind::device_kernel: return fmt::format("device kernel '{}'", activity.name);
    case Kind::device_copy: return activity.name;
    case Kind::device_start: return fmt::format("device's start of '{}'", activity.name);
    default: return {};
  }
}

bool is_last_work(const Activity& activity) { return activity.kind == Kind::before_call && activity.name == "end"; }

}  // namespace

std::string activity_text(const Activity& activity) {
  if (activity.kind == Kind::unknown) return "not recorded";
  if (is_last_work(activity)) return "code after the last call";
  if (std::string words = labelled(activity); !words.empty()) return words;
  const std::string words = construct_words(activity.name);
  const std::string& name = words.empty() ? activity.name : words;
  if (activity.kind == Kind::before_call) return "code before " + name;
  if (activity.kind == Kind::construct) return name;
  return (words.empty() ? "inside " : "runtime: ") + name;
}

std::string activity_phrase(const Activity& activity, const SourceLine& site) {
  if (activity.kind == Kind::unknown) return "something that was not recorded";
  if (is_last_work(activity)) return "the code after the last recorded call";
  std::string words = labelled(activity);
  if (words.empty()) words = construct_words(activity.name);
  const std::string place =
      site.file.empty() ? ""
      : site.line == 0  ? " at " + site.place()
                        : fmt::format(" {} {} ({})", site.is_approximate ? "near" : "at", site.place(), site.function);
  const bool is_launched = activity.kind > Kind::device_wait && !place.empty();
  return (activity.kind == Kind::before_call ? "the code before " : "") +
         (words.empty() ? activity.name : "the " + words) + (is_launched ? " launched" : "") + place;
}

}  // namespace hpctrace::analysis
