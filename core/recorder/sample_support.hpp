// What the sampler needs of the recorder, beyond what every source does. The recorder loads it with the first source.
#pragma once

#include <optional>

#include "core/job/loader_hooks.hpp"
#include "core/job/settings.hpp"
#include "core/recorder/transport.hpp"

#pragma GCC visibility push(default)
namespace hpctrace {

inline constexpr const char* sampler_library = "libhpctrace-sampling.so";

struct RecorderHooks {
  // On a thread that has just got its number, with signals held back.
  std::atomic<void (*)()> on_thread_numbered;
  std::atomic<void (*)()> on_process_end;
  // As in LoaderHooks.
  std::atomic<void (*)(std::size_t first)> on_new_modules;
};
extern constinit RecorderHooks recorder_hooks;

// All of these only after `add_source`.
const Settings& recording_settings() noexcept;
Transport& recording_transport() noexcept;
// Null without a preload.
LoaderHooks* find_loader_hooks() noexcept;
// Empty before its first event. Safe in a signal handler.
std::optional<std::uint32_t> number_of_this_thread() noexcept;

}  // namespace hpctrace
#pragma GCC visibility pop
