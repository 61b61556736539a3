// Offloading, as the host sees it.
#include "gomp/thread.hpp"

namespace hpctrace::gomp {
namespace {

constexpr unsigned nowait = 1;
constexpr unsigned exits_data = 2;

TargetKind kind_of(TargetKind construct, unsigned flags) {
  constexpr unsigned to_nowait = 8;
  return static_cast<TargetKind>(static_cast<unsigned>(construct) + ((flags & nowait) != 0 ? to_nowait : 0));
}

// libgomp finds the device's code by the body's address, so that stays the program's.
void on_target(Call call, int device, Body* body, std::size_t count, void* addresses, void* sizes, void* kinds,
               unsigned flags, void* dependences, void* arguments) {
  Thread& thread = thread_of(call);
  record(target_enter, kind_of(TargetKind::target, flags), device, site_of(body));
  // Without a device it runs here, outside the thread's region.
  Member alone;
  Member* const outer = std::exchange(thread.member, &alone);
  call.pass_on(device, body, count, addresses, sizes, kinds, flags, dependences, arguments);
  thread.member = outer;
  record(target_exit);
}

template <TargetKind construct>
void on_data(Call call, int device, std::size_t count, void* addresses, void* sizes, void* kinds, unsigned flags,
             void* dependences) {
  thread_of(call);
  const bool exits = construct == TargetKind::enter_data && (flags & exits_data) != 0;
  record(target_enter, kind_of(exits ? TargetKind::exit_data : construct, flags), device, site_of(call));
  call.pass_on(device, count, addresses, sizes, kinds, flags, dependences);
  record(target_exit);
}

constexpr std::array target_functions{
    handled_by<on_target>("GOMP_target_ext"),
    handled_by<on_data<TargetKind::update>>("GOMP_target_update_ext"),
    handled_by<on_data<TargetKind::enter_data>>("GOMP_target_enter_exit_data"),
};

}  // namespace

std::span<const EntryPoint> target_entry_points() { return target_functions; }

}  // namespace hpctrace::gomp
