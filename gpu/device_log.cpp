#include "gpu/device_log.hpp"

#include <cxxabi.h>

#include "core/stacks/calls.hpp"

namespace hpctrace::gpu {
namespace {

// Far more than a device queues, and its runtime holds back.
constexpr std::size_t most_launches = 1 << 16;

struct OpenCall {
  unsigned depth;
  EventId exit;  // 0 if it is not recorded.
  std::uint32_t name;
  std::uint32_t correlation;
  Site site;
};
constinit thread_local OpenCall open_call{};

// "void step<float>(float*, int)" becomes "step<float>".
std::string kernel_name(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      std::string_view(symbol).starts_with("_Z") ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr,
      std::free);
  std::string_view name = demangled ? demangled.get() : symbol;
  int depth = 0;
  for (std::size_t at = name.size(); demangled && name.ends_with(')') && at-- > 0;) {
    depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (depth != 0) continue;
    name = name.substr(0, at);
    break;
  }
  if (name.starts_with("void ")) name.remove_prefix(5);
  return std::string(name.substr(0, max_variable_bytes));
}

}  // namespace

std::uint64_t device_clock() noexcept { return static_cast<std::uint64_t>(read_nanoseconds(CLOCK_MONOTONIC)); }

DeviceLog* DeviceLog::open() noexcept {
  if (!user::start_names() || !add_source(provider, "gpu", events) || !may_record_again()) return nullptr;
  static_cast<void>(stacks::start());
  return new DeviceLog;
}

DeviceLog::DeviceLog() noexcept : stream_(open_device_log()) {
  if (stream_ != nullptr) add_clock();
}

void DeviceLog::enter(Call call, const char* function, std::uint32_t correlation, const void* return_address) noexcept {
  OpenCall& open = open_call;
  const auto& event = call == Call::sync ? sync_enter : launch_enter;
  if (open.depth++ == 0) open = {.depth = 1, .exit = 0, .name = 0, .correlation = correlation, .site = {}};
  if (!may_record_again()) return;
  const bool is_recorded = is_wanted(event.id);
  if (open.depth == 1 && is_recorded) {
    const user::Name& name = user::gpu_names().find(function);
    open.site = stacks::path_of_call(return_address);
    open.name = name.number;
    if (name.is_selected) {
      open.exit = static_cast<EventId>(event.id + 1);
      record(event, name.number, correlation, open.site);
    }
  }
  const std::lock_guard guard(launches_lock_);
  const Launch launch{open.correlation, is_recorded, device_clock(), open.site};
  if (launches_.try_emplace(correlation, launch).second) launch_order_.push_back(correlation);
  if (launch_order_.size() <= most_launches) return;
  launches_.erase(launch_order_.front());
  launch_order_.pop_front();
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it pairs with `enter`.
bool DeviceLog::leave() noexcept {
  OpenCall& open = open_call;
  if (open.depth == 0 || --open.depth != 0) return false;
  if (open.exit != 0) record(Event<U32>(open.exit, "", "", ""), open.name);
  return true;
}

void DeviceLog::add(std::span<const Activity> activities) noexcept {
  if (stream_ == nullptr || !may_record_again()) return;
  const Uninterrupted guard;
  const std::lock_guard lock(stream_lock_);
  add_clock();
  for (const Activity& one : activities) {
    const Launch launch = launch_of(one.correlation);
    const user::Name& name = name_of(one);
    if (!launch.is_recorded || !name.is_selected) continue;
    stream_->add(stream_->now(), activity, name.number, one.kind, launch.correlation, one.device, one.stream, one.bytes,
                 launch.site, launch.time, one.begin, one.end);
  }
}

void DeviceLog::add_clock() noexcept {
  const ClockSample sample = sample_clock(stream_->clock());
  stream_->add(sample.ticks, clock, static_cast<std::uint64_t>(sample.monotonic));
}

DeviceLog::Launch DeviceLog::launch_of(std::uint32_t correlation) noexcept {
  const std::lock_guard guard(launches_lock_);
  const auto found = launches_.find(correlation);
  return found != launches_.end() ? found->second
                                  : Launch{.correlation = correlation, .is_recorded = *gate.paused == 0};
}

const user::Name& DeviceLog::name_of(const Activity& one) noexcept {
  const user::Name*& name = names_[one.name];
  if (name == nullptr) name = &user::gpu_names().find(kernel_name(one.name).c_str());
  return *name;
}

}  // namespace hpctrace::gpu
