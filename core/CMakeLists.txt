hpctrace_static_library(hpctrace_core
  format/packet.cpp format/schema.cpp
  job/collector_start.cpp job/launcher.cpp job/roll_call.cpp job/salvage.cpp job/settings.cpp job/spool.cpp job/trace_folder.cpp
  ring/ring_reader.cpp ring/ring_writer.cpp
  support/child.cpp support/clock.cpp support/environment.cpp support/file.cpp support/process.cpp support/text.cpp)
target_include_directories(hpctrace_core SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
target_link_libraries(hpctrace_core PRIVATE fmt::fmt-header-only)

hpctrace_in_process_library(hpctrace-recorder lib/hpctrace
  recorder/loaded_module.cpp recorder/module_map.cpp recorder/recorder.cpp recorder/spool_transport.cpp
  recorder/thread_recorder.cpp)
target_link_libraries(hpctrace-recorder PRIVATE hpctrace_core fmt::fmt-header-only)

hpctrace_in_process_library(hpctrace-direct lib/hpctrace
  direct/direct_transport.cpp direct/process_guards.cpp direct/rank_context.cpp direct/typed_provider.cpp)
target_link_libraries(hpctrace-direct PRIVATE hpctrace-recorder hpctrace_core PkgConfig::lttng_ust lttng-ust-tracepoint)

add_subdirectory(collector)
add_subdirectory(loader)
