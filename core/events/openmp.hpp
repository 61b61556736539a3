// The OpenMP events. An _exit has the id after its _enter. Enumerations keep OMPT's values.
#pragma once

#include "core/events/event.hpp"

namespace hpctrace {
namespace omp {

enum class ThreadKind : std::uint8_t {};
enum class WorkKind : std::uint8_t {};
enum class BarrierKind : std::uint8_t {};
enum class ChunkKind : std::uint8_t {};
enum class TaskStatus : std::uint8_t {};
enum class DependenceKind : std::uint8_t {};
enum class LockKind : std::uint8_t {};
enum class TargetKind : std::uint8_t {};
enum class DataOperation : std::uint8_t {};

}  // namespace omp

template <>
inline constexpr const char* field_code<omp::ThreadKind> = "e8:initial=1,worker=2,other=3,unknown=4";
template <>
inline constexpr const char* field_code<omp::WorkKind> =
    "e8:loop=1,sections=2,single=3,single_skipped=4,workshare=5,distribute=6,taskloop=7,scope=8,static_loop=10,"
    "dynamic_loop=11,guided_loop=12,other_loop=13";
template <>
inline constexpr const char* field_code<omp::BarrierKind> =
    "e8:barrier=1,implicit_barrier=2,explicit_barrier=3,runtime_barrier=4,workshare_barrier=8,join_barrier=9,"
    "teams_barrier=10";
template <>
inline constexpr const char* field_code<omp::ChunkKind> =
    "e8:iteration=1,section=2,loop_chunk=3,taskloop_chunk=4,distribute_chunk=5";
template <>
inline constexpr const char* field_code<omp::TaskStatus> =
    "e8:unknown=0,complete=1,yielded=2,cancelled=3,detached=4,suspended=7";
template <>
inline constexpr const char* field_code<omp::DependenceKind> =
    "e8:in=1,out=2,inout=3,mutexinoutset=4,source=5,sink=6,inoutset=7,out_all_memory=34,inout_all_memory=35";
template <>
inline constexpr const char* field_code<omp::LockKind> =
    "e8:lock=1,test_lock=2,nest_lock=3,test_nest_lock=4,critical=5,atomic=6,ordered=7";
template <>
inline constexpr const char* field_code<omp::TargetKind> =
    "e8:target=1,enter_data=2,exit_data=3,update=4,target_nowait=9,enter_data_nowait=10,exit_data_nowait=11,"
    "update_nowait=12";
template <>
inline constexpr const char* field_code<omp::DataOperation> =
    "e8:allocate=1,to_device=2,from_device=3,delete=4,associate=5,disassociate=6,allocate_async=17,"
    "to_device_async=18,from_device_async=19,delete_async=20";

namespace omp {

inline constexpr std::string_view provider = "hpctrace_omp";

using Id = std::uint64_t;
using I32 = std::int32_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using Flag = std::uint8_t;
inline constexpr unsigned base = first_omp_event;

// clang-format off
inline constexpr Event<Id, U32, Site> parallel_enter{base + 0, "parallel_enter", "parallel", "parallel requested_threads site"};
inline constexpr Event<Id> parallel_exit{base + 1, "parallel_exit", "parallel", "parallel"};
inline constexpr Event<Id, U32, Site> teams_enter{base + 2, "teams_enter", "parallel", "parallel requested_teams site"};
inline constexpr Event<Id> teams_exit{base + 3, "teams_exit", "parallel", "parallel"};
inline constexpr Event<Id, U32, U32> implicit_task_enter{base + 4, "implicit_task_enter", "parallel", "parallel omp_thread team_size"};
inline constexpr Event<> implicit_task_exit{base + 5, "implicit_task_exit", "parallel", ""};
inline constexpr Event<Id, U32, U32> team_enter{base + 6, "team_enter", "parallel", "parallel team teams"};
inline constexpr Event<> team_exit{base + 7, "team_exit", "parallel", ""};
inline constexpr Event<WorkKind, U64, Site> work_enter{base + 8, "work_enter", "worksharing", "kind count site"};
inline constexpr Event<> work_exit{base + 9, "work_exit", "worksharing", ""};
inline constexpr Event<Site> masked_enter{base + 10, "masked_enter", "worksharing", "site"};
inline constexpr Event<> masked_exit{base + 11, "masked_exit", "worksharing", ""};
inline constexpr Event<BarrierKind, Site> barrier_enter{base + 12, "barrier_enter", "barriers", "kind site"};
inline constexpr Event<> barrier_exit{base + 13, "barrier_exit", "barriers", ""};
inline constexpr Event<Site> reduction_enter{base + 14, "reduction_enter", "worksharing", "site"};
inline constexpr Event<> reduction_exit{base + 15, "reduction_exit", "worksharing", ""};
inline constexpr Event<Id> task_enter{base + 16, "task_enter", "tasks", "task"};
inline constexpr Event<Id, TaskStatus> task_exit{base + 17, "task_exit", "tasks", "task status"};
inline constexpr Event<Site> taskwait_enter{base + 18, "taskwait_enter", "tasks", "site"};
inline constexpr Event<> taskwait_exit{base + 19, "taskwait_exit", "tasks", ""};
inline constexpr Event<Site> taskgroup_enter{base + 20, "taskgroup_enter", "tasks", "site"};
inline constexpr Event<> taskgroup_exit{base + 21, "taskgroup_exit", "tasks", ""};
inline constexpr Event<Site> taskgroup_wait_enter{base + 22, "taskgroup_wait_enter", "tasks", "site"};
inline constexpr Event<> taskgroup_wait_exit{base + 23, "taskgroup_wait_exit", "tasks", ""};
inline constexpr Event<LockKind, Hex64, Site> lock_wait_enter{base + 24, "lock_wait_enter", "locks", "kind lock site"};
inline constexpr Event<> lock_wait_exit{base + 25, "lock_wait_exit", "locks", ""};
inline constexpr Event<Id, Hex32, Site> task_create{base + 26, "task_create", "tasks", "task flags site"};
inline constexpr Event<Id, DependenceKind, Hex64> task_depends{base + 27, "task_depends", "tasks", "task kind variable"};
inline constexpr Event<Id, Id> task_edge{base + 28, "task_edge", "tasks", "source sink"};
inline constexpr Event<Id> task_fulfill{base + 29, "task_fulfill", "tasks", "task"};
inline constexpr Event<LockKind, Hex64, Site> lock_acquired{base + 30, "lock_acquired", "locks", "kind lock site"};
inline constexpr Event<LockKind, Hex64> lock_released{base + 31, "lock_released", "locks", "kind lock"};
inline constexpr Event<LockKind, Hex64, Site> lock_test{base + 32, "lock_test", "locks", "kind lock site"};
inline constexpr Event<Hex64, Flag> lock_nested{base + 33, "lock_nested", "locks", "lock deeper"};
inline constexpr Event<LockKind, Hex64, Site> lock_init{base + 34, "lock_init", "locks", "kind lock site"};
inline constexpr Event<Hex64, Site> lock_destroy{base + 35, "lock_destroy", "locks", "lock site"};
inline constexpr Event<ThreadKind> thread_begin{base + 36, "thread_begin", "parallel", "kind"};
inline constexpr Event<> thread_end{base + 37, "thread_end", "parallel", ""};
inline constexpr Event<I32, I32> thread_place{base + 38, "thread_place", "parallel", "place cpu"};
inline constexpr Event<ChunkKind, U64, U64> dispatch{base + 39, "dispatch", "worksharing", "kind start iterations"};
inline constexpr Event<Hex32, Site> cancel{base + 40, "cancel", "worksharing", "flags site"};
inline constexpr Event<Site> flush{base + 41, "flush", "barriers", "site"};
inline constexpr Event<TargetKind, I32, Site> target_enter{base + 42, "target_enter", "target", "kind device site"};
inline constexpr Event<> target_exit{base + 43, "target_exit", "target", ""};
inline constexpr Event<DataOperation, I32, I32, Hex64, Hex64, U64, Site> target_data_enter{base + 44, "target_data_enter", "target", "kind from_device to_device from to bytes site"};
inline constexpr Event<> target_data_exit{base + 45, "target_data_exit", "target", ""};
inline constexpr Event<U32> kernel_enter{base + 46, "kernel_enter", "target", "requested_teams"};
inline constexpr Event<> kernel_exit{base + 47, "kernel_exit", "target", ""};
inline constexpr Event<I32, Text> device_initialize{base + 48, "device_initialize", "target", "device type"};
inline constexpr Event<I32> device_finalize{base + 49, "device_finalize", "target", "device"};
inline constexpr Event<I32, U64> device_load{base + 50, "device_load", "target", "device bytes"};
inline constexpr Event<Flag, Text, Site> error{base + 51, "error", "parallel", "fatal message site"};
// clang-format on

inline constexpr auto events = std::to_array<Declaration>({parallel_enter,
                                                           parallel_exit,
                                                           teams_enter,
                                                           teams_exit,
                                                           implicit_task_enter,
                                                           implicit_task_exit,
                                                           team_enter,
                                                           team_exit,
                                                           work_enter,
                                                           work_exit,
                                                           masked_enter,
                                                           masked_exit,
                                                           barrier_enter,
                                                           barrier_exit,
                                                           reduction_enter,
                                                           reduction_exit,
                                                           task_enter,
                                                           task_exit,
                                                           taskwait_enter,
                                                           taskwait_exit,
                                                           taskgroup_enter,
                                                           taskgroup_exit,
                                                           taskgroup_wait_enter,
                                                           taskgroup_wait_exit,
                                                           lock_wait_enter,
                                                           lock_wait_exit,
                                                           task_create,
                                                           task_depends,
                                                           task_edge,
                                                           task_fulfill,
                                                           lock_acquired,
                                                           lock_released,
                                                           lock_test,
                                                           lock_nested,
                                                           lock_init,
                                                           lock_destroy,
                                                           thread_begin,
                                                           thread_end,
                                                           thread_place,
                                                           dispatch,
                                                           cancel,
                                                           flush,
                                                           target_enter,
                                                           target_exit,
                                                           target_data_enter,
                                                           target_data_exit,
                                                           kernel_enter,
                                                           kernel_exit,
                                                           device_initialize,
                                                           device_finalize,
                                                           device_load,
                                                           error});

}  // namespace omp
}  // namespace hpctrace
