// The definitions of call paths. They only serve decoding, and never reach a finished trace.
//
// A process's paths form a tree, and a path is the id of its innermost frame. Everything here lies in the stream of
// definitions, after all that it refers to. Ids are never used twice, so a definition holds at any time in the run.
#pragma once

#include "core/events/declare.hpp"

namespace hpctrace::stacks {

HPCTRACE_SOURCE("hpctrace_stacks", stacks_ids);

// What a frame's `unit` and `position` are:
//   call         A module, and a return address in the file's own addresses, without the load bias.
//   instruction  The same, but the very instruction at which a signal came.
//   python       A python_function, and a line.
//   body         As `call`, but one past the start of a region's or task's body. Only ever innermost: it gives the
//                event's site, and its caller is the call that made the region or task.
//   tail_call    As `call`, but into the OpenMP runtime or hpctrace, since the program's frame is gone. Only ever
//                innermost: it gives the event's site, and is no frame of the path.
//   overhead     Nothing. Only ever innermost: the sample fell in hpctrace's own code.
//   missing      0, and a Missing. Only ever outermost: it stands for the callers that are not known.
// Module 0 is code outside any file, and its position is 0.
HPCTRACE_ENUM(FrameKind, call = 0, instruction = 1, python = 2, body = 3, tail_call = 4, overhead = 5, missing = 6);
// `mpi` holds for all that runs inside an MPI call, and `openmp` for the runtime and the system libraries under it.
HPCTRACE_ENUM(Inside, program = 0, mpi = 1, openmp = 2);

enum class Missing : std::uint8_t { table_full, table_busy, unknown_code, no_unwind_information, bad_stack, too_deep };
inline constexpr auto missing_names =
    std::to_array<std::string_view>({"[too many call paths]", "[table of call paths was busy]", "[unknown code]",
                                     "[no unwind information]", "[unreadable stack]", "[stack too deep]"});

// Paths are numbered from 1, in order. The `caller` of an outermost frame is 0.
inline constexpr unsigned path_bits = 20;
HPCTRACE_EVENT(frame, 0, unfiltered, (U32, path), (U32, caller), (FrameKind, kind), (Inside, inside), (U32, unit),
               (U32, position));
// Numbered from 1. Two files that are loaded in turn at one address are two modules.
HPCTRACE_EVENT(module, 1, unfiltered, (U32, unit), (Hex64, bias), (Hex64, begin), (Hex64, end), (Text, path),
               (Text, build_id));
// Numbered from 1, apart from the modules.
HPCTRACE_EVENT(python_function, 2, unfiltered, (U32, unit), (Text, function), (Text, file));

inline constexpr auto events = HPCTRACE_EVENTS_FROM(0);

// A Site field holds a return address, or a path with this bit, which no address of a program has.
inline constexpr U64 path_tag = U64{1} << 63;
constexpr Site site_of_path(U32 path) { return Site{path_tag | path}; }
// 0 for a return address.
constexpr U32 path_in(U64 site) { return (site & path_tag) != 0 ? static_cast<U32>(site) : 0; }

}  // namespace hpctrace::stacks
