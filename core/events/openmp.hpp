// The OpenMP events. Enumerations keep OMPT's values.
#pragma once

#include "core/events/declare.hpp"

namespace hpctrace::omp {

HPCTRACE_SOURCE("hpctrace_omp", omp_ids);

using Id = U64;
using hpctrace::Flag, hpctrace::I32, hpctrace::U32, hpctrace::U64;

HPCTRACE_ENUM(ThreadKind, initial = 1, worker = 2, other = 3, unknown = 4);
HPCTRACE_ENUM(WorkKind, loop = 1, sections = 2, single = 3, single_skipped = 4, workshare = 5, distribute = 6,
              taskloop = 7, scope = 8, static_loop = 10, dynamic_loop = 11, guided_loop = 12, other_loop = 13);
HPCTRACE_ENUM(BarrierKind, barrier = 1, implicit_barrier = 2, explicit_barrier = 3, runtime_barrier = 4,
              workshare_barrier = 8, join_barrier = 9, teams_barrier = 10);
HPCTRACE_ENUM(ChunkKind, iteration = 1, section = 2, loop_chunk = 3, taskloop_chunk = 4, distribute_chunk = 5);
HPCTRACE_ENUM(TaskStatus, unknown = 0, complete = 1, yielded = 2, cancelled = 3, detached = 4, suspended = 7);
HPCTRACE_ENUM(DependenceKind, in = 1, out = 2, inout = 3, mutexinoutset = 4, source = 5, sink = 6, inoutset = 7,
              out_all_memory = 34, inout_all_memory = 35);
HPCTRACE_ENUM(LockKind, lock = 1, test_lock = 2, nest_lock = 3, test_nest_lock = 4, critical = 5, atomic = 6,
              ordered = 7);
HPCTRACE_ENUM(TargetKind, target = 1, enter_data = 2, exit_data = 3, update = 4, target_nowait = 9,
              enter_data_nowait = 10, exit_data_nowait = 11, update_nowait = 12);
HPCTRACE_ENUM(DataOperation, allocate = 1, to_device = 2, from_device = 3, delete_ = 4, associate = 5, disassociate = 6,
              allocate_async = 17, to_device_async = 18, from_device_async = 19, delete_async = 20);

HPCTRACE_EVENT(parallel_enter, 0, "parallel", (Id, parallel), (U32, requested_threads), (Site, site));
HPCTRACE_EVENT(parallel_exit, 1, "parallel", (Id, parallel));
HPCTRACE_EVENT(teams_enter, 2, "parallel", (Id, parallel), (U32, requested_teams), (Site, site));
HPCTRACE_EVENT(teams_exit, 3, "parallel", (Id, parallel));
HPCTRACE_EVENT(implicit_task_enter, 4, "parallel", (Id, parallel), (U32, omp_thread), (U32, team_size));
HPCTRACE_EVENT(implicit_task_exit, 5, "parallel");
HPCTRACE_EVENT(team_enter, 6, "parallel", (Id, parallel), (U32, team), (U32, teams));
HPCTRACE_EVENT(team_exit, 7, "parallel");
HPCTRACE_EVENT(work_enter, 8, "worksharing", (WorkKind, kind), (U64, count), (Site, site));
HPCTRACE_EVENT(work_exit, 9, "worksharing");
HPCTRACE_EVENT(masked_enter, 10, "worksharing", (Site, site));
HPCTRACE_EVENT(masked_exit, 11, "worksharing");
HPCTRACE_EVENT(barrier_enter, 12, "barriers", (BarrierKind, kind), (Site, site));
HPCTRACE_EVENT(barrier_exit, 13, "barriers");
HPCTRACE_EVENT(reduction_enter, 14, "worksharing", (Site, site));
HPCTRACE_EVENT(reduction_exit, 15, "worksharing");
HPCTRACE_EVENT(task_enter, 16, "tasks", (Id, task));
HPCTRACE_EVENT(task_exit, 17, "tasks", (Id, task), (TaskStatus, status));
HPCTRACE_EVENT(taskwait_enter, 18, "tasks", (Site, site));
HPCTRACE_EVENT(taskwait_exit, 19, "tasks");
HPCTRACE_EVENT(taskgroup_enter, 20, "tasks", (Site, site));
HPCTRACE_EVENT(taskgroup_exit, 21, "tasks");
HPCTRACE_EVENT(taskgroup_wait_enter, 22, "tasks", (Site, site));
HPCTRACE_EVENT(taskgroup_wait_exit, 23, "tasks");
HPCTRACE_EVENT(lock_wait_enter, 24, "locks", (LockKind, kind), (Hex64, lock), (Site, site));
HPCTRACE_EVENT(lock_wait_exit, 25, "locks");
HPCTRACE_EVENT(task_create, 26, "tasks", (Id, task), (Hex32, flags), (Site, site));
HPCTRACE_EVENT(task_depends, 27, "tasks", (Id, task), (DependenceKind, kind), (Hex64, variable));
HPCTRACE_EVENT(task_edge, 28, "tasks", (Id, source), (Id, sink));
HPCTRACE_EVENT(task_fulfill, 29, "tasks", (Id, task));
HPCTRACE_EVENT(lock_acquired, 30, "locks", (LockKind, kind), (Hex64, lock), (Site, site));
HPCTRACE_EVENT(lock_released, 31, "locks", (LockKind, kind), (Hex64, lock));
HPCTRACE_EVENT(lock_test, 32, "locks", (LockKind, kind), (Hex64, lock), (Site, site));
HPCTRACE_EVENT(lock_nested, 33, "locks", (Hex64, lock), (Flag, deeper));
HPCTRACE_EVENT(lock_init, 34, "locks", (LockKind, kind), (Hex64, lock), (Site, site));
HPCTRACE_EVENT(lock_destroy, 35, "locks", (Hex64, lock), (Site, site));
HPCTRACE_EVENT(thread_begin, 36, "parallel", (ThreadKind, kind));
HPCTRACE_EVENT(thread_end, 37, "parallel");
HPCTRACE_EVENT(thread_place, 38, "parallel", (I32, place), (I32, cpu));
HPCTRACE_EVENT(dispatch, 39, "worksharing", (ChunkKind, kind), (U64, start), (U64, iterations));
HPCTRACE_EVENT(cancel, 40, "worksharing", (Hex32, flags), (Site, site));
HPCTRACE_EVENT(flush, 41, "barriers", (Site, site));
HPCTRACE_EVENT(target_enter, 42, "target", (TargetKind, kind), (I32, device), (Site, site));
HPCTRACE_EVENT(target_exit, 43, "target");
HPCTRACE_EVENT(target_data_enter, 44, "target", (DataOperation, kind), (I32, from_device), (I32, to_device),
               (Hex64, from), (Hex64, to), (U64, bytes), (Site, site));
HPCTRACE_EVENT(target_data_exit, 45, "target");
HPCTRACE_EVENT(kernel_enter, 46, "target", (U32, requested_teams));
HPCTRACE_EVENT(kernel_exit, 47, "target");
HPCTRACE_EVENT(device_initialize, 48, "target", (I32, device), (Text, type));
HPCTRACE_EVENT(device_finalize, 49, "target", (I32, device));
HPCTRACE_EVENT(device_load, 50, "target", (I32, device), (U64, bytes));
HPCTRACE_EVENT(error, 51, "parallel", (Flag, fatal), (Text, message), (Site, site));

inline constexpr auto events = HPCTRACE_EVENTS_FROM(0);

}  // namespace hpctrace::omp
