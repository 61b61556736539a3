// Kokkos's tool. Kokkos opens only one, so each call also goes on to the tool that the user has set.
#include <dlfcn.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <string>

#include "core/support/text.hpp"
#include "core/support/uninterrupted.hpp"
#include "user/ranges.hpp"

#define HPCTRACE_HOOK extern "C" [[gnu::visibility("default")]]

namespace hpctrace::user {
namespace {

using Hook = void();

struct SpaceHandle {
  std::array<char, 64> name;
};

struct ToolSettings {
  bool requires_global_fencing;
};

void* open_users_tool() {
  const Uncancelled guard;
  const auto* setting = static_cast<const char* const*>(dlsym(RTLD_DEFAULT, "hpctrace_users_kokkos_tools"));
  const std::string_view list = setting != nullptr && *setting != nullptr ? *setting : "";
  const std::string first(list.substr(0, list.find(';')));
  const bool is_other = !first.empty() && !first.ends_with("libhpctrace-kokkos.so");
  void* tool = is_other ? dlopen(first.c_str(), RTLD_NOW | RTLD_GLOBAL) : nullptr;
  if (is_other && tool == nullptr) say(std::string("your Kokkos tool cannot be opened: ") + dlerror());
  dlerror();
  return tool;
}

// NOLINTNEXTLINE(cert-err58-cpp): before our names enter the global scope, where the tool's own calls would find them.
void* const users_tool = open_users_tool();

void* users_hook(const char* name) {
  void* hook = users_tool != nullptr ? dlsym(users_tool, name) : nullptr;
  if (hook == nullptr && users_tool != nullptr) dlerror();
  return hook;
}

template <auto own, class... Arguments>
void pass_on(const char* name, Arguments... arguments) {
  if (users_tool == nullptr) return;
  static const auto other = reinterpret_cast<decltype(own)>(users_hook(name));
  if (other != nullptr) other(arguments...);
}

// Their addresses are the owners of the three stacks.
constinit std::array<std::uint16_t, 3> stacks{};
RangeOwner kernels() { return owner_at(stacks.data()); }
RangeOwner profile_regions() { return owner_at(&stacks[1]); }
RangeOwner copies_and_fences() { return owner_at(&stacks[2]); }

// The top byte is the kind of execution space: Cuda, HIP, OpenMPTarget, SYCL and OpenACC have a device.
bool is_on_device(std::uint32_t space) { return std::ranges::count(std::array{2U, 3U, 4U, 7U, 8U}, space >> 24) != 0; }

struct Section {
  std::string name;
  std::uint32_t users_id = 0;
};

class Sections {
 public:
  std::uint32_t add(Section section) {
    const std::lock_guard guard(lock_);
    all_.push_back(std::move(section));
    return static_cast<std::uint32_t>(all_.size() - 1);
  }
  const Section& operator[](std::uint32_t id) {
    const std::lock_guard guard(lock_);
    return all_[id < all_.size() ? id : 0];
  }

 private:
  std::mutex lock_;
  std::deque<Section> all_{{"(unknown section)"}};
};

Sections& sections() {
  static auto& all = *new Sections;
  return all;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): these make declarations, not expressions.
#define HPCTRACE_KERNEL_HOOKS(pattern)                                                                    \
  HPCTRACE_HOOK void kokkosp_begin_##pattern(const char* label, std::uint32_t space, std::uint64_t* id) { \
    pass_on<kokkosp_begin_##pattern>(__func__, label, space, id);                                         \
    begin_kokkos_kernel(kernels(), label, kokkos::Pattern::pattern, __builtin_return_address(0));         \
  }                                                                                                       \
  HPCTRACE_HOOK void kokkosp_end_##pattern(std::uint64_t id) {                                            \
    end_range(kernels());                                                                                 \
    pass_on<kokkosp_end_##pattern>(__func__, id);                                                         \
  }

// We have no use for it. A look-up gives the user's own hook or none, since Kokkos acts on which ones exist.
#define HPCTRACE_USERS_HOOK(name)                                                                           \
  extern "C" Hook* hpctrace_find_##name() { return reinterpret_cast<Hook*>(users_hook("kokkosp_" #name)); } \
  HPCTRACE_HOOK [[gnu::ifunc("hpctrace_find_" #name)]] void kokkosp_##name()
// NOLINTEND(bugprone-macro-parentheses)

HPCTRACE_KERNEL_HOOKS(parallel_for)
HPCTRACE_KERNEL_HOOKS(parallel_reduce)
HPCTRACE_KERNEL_HOOKS(parallel_scan)

HPCTRACE_HOOK void kokkosp_push_profile_region(const char* name) {
  pass_on<kokkosp_push_profile_region>(__func__, name);
  begin_range(profile_regions(), name, __builtin_return_address(0));
}

HPCTRACE_HOOK void kokkosp_pop_profile_region() {
  end_range(profile_regions());
  pass_on<kokkosp_pop_profile_region>(__func__);
}

HPCTRACE_HOOK void kokkosp_begin_deep_copy(SpaceHandle to_space, const char* to, const void* to_data,
                                           SpaceHandle from_space, const char* from, const void* from_data,
                                           std::uint64_t bytes) {
  pass_on<kokkosp_begin_deep_copy>(__func__, to_space, to, to_data, from_space, from, from_data, bytes);
  std::array<char, 256> label{};
  static_cast<void>(std::snprintf(label.data(), label.size(), "deep_copy(%.120s, %.120s)", to, from));
  begin_kokkos_copy(copies_and_fences(), label.data(), bytes, __builtin_return_address(0));
}

HPCTRACE_HOOK void kokkosp_end_deep_copy() {
  end_range(copies_and_fences());
  pass_on<kokkosp_end_deep_copy>(__func__);
}

HPCTRACE_HOOK void kokkosp_begin_fence(const char* label, std::uint32_t space, std::uint64_t* id) {
  pass_on<kokkosp_begin_fence>(__func__, label, space, id);
  begin_kokkos_fence(copies_and_fences(), label, is_on_device(space), __builtin_return_address(0));
}

HPCTRACE_HOOK void kokkosp_end_fence(std::uint64_t id) {
  end_range(copies_and_fences());
  pass_on<kokkosp_end_fence>(__func__, id);
}

HPCTRACE_HOOK void kokkosp_create_profile_section(const char* name, std::uint32_t* id) {
  Section section{name};
  pass_on<kokkosp_create_profile_section>(__func__, name, &section.users_id);
  *id = sections().add(std::move(section));
}

HPCTRACE_HOOK void kokkosp_start_profile_section(std::uint32_t id) {
  const Section& section = sections()[id];
  pass_on<kokkosp_start_profile_section>(__func__, section.users_id);
  begin_range(owner_at(&section), section.name.c_str(), __builtin_return_address(0));
}

HPCTRACE_HOOK void kokkosp_stop_profile_section(std::uint32_t id) {
  const Section& section = sections()[id];
  end_range(owner_at(&section));
  pass_on<kokkosp_stop_profile_section>(__func__, section.users_id);
}

HPCTRACE_HOOK void kokkosp_destroy_profile_section(std::uint32_t id) {
  pass_on<kokkosp_destroy_profile_section>(__func__, sections()[id].users_id);
}

HPCTRACE_HOOK void kokkosp_profile_event(const char* name) {
  pass_on<kokkosp_profile_event>(__func__, name);
  mark(name, __builtin_return_address(0));
}

HPCTRACE_HOOK void kokkosp_declare_metadata(const char* key, const char* value) {
  pass_on<kokkosp_declare_metadata>(__func__, key, value);
  add_metadata(key, value);
}

// By default Kokkos fences around every kernel for a tool. Only the user's may have that.
HPCTRACE_HOOK void kokkosp_request_tool_settings(std::uint32_t count, ToolSettings* settings) {
  if (users_tool == nullptr) settings->requires_global_fencing = false;
  pass_on<kokkosp_request_tool_settings>(__func__, count, settings);
}

HPCTRACE_USERS_HOOK(init_library);
HPCTRACE_USERS_HOOK(finalize_library);
HPCTRACE_USERS_HOOK(parse_args);
HPCTRACE_USERS_HOOK(print_help);
HPCTRACE_USERS_HOOK(allocate_data);
HPCTRACE_USERS_HOOK(deallocate_data);
HPCTRACE_USERS_HOOK(dual_view_sync);
HPCTRACE_USERS_HOOK(dual_view_modify);
HPCTRACE_USERS_HOOK(provide_tool_programming_interface);
HPCTRACE_USERS_HOOK(declare_input_type);
HPCTRACE_USERS_HOOK(declare_output_type);
HPCTRACE_USERS_HOOK(declare_optimization_goal);
HPCTRACE_USERS_HOOK(request_values);
HPCTRACE_USERS_HOOK(begin_context);
HPCTRACE_USERS_HOOK(end_context);

}  // namespace hpctrace::user
