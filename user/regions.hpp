// The regions that are open on each thread.
#pragma once

namespace hpctrace::user {

// Starts the recorder and declares the user's events, the first time. False if nothing will be recorded.
bool start_timers() noexcept;

void begin_region(const char* name, const void* return_address) noexcept;
// Regions that were begun inside it and are still open end too.
void end_region(const char* name) noexcept;
void pop_region() noexcept;
bool has_open_region() noexcept;

}  // namespace hpctrace::user
