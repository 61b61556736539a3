add_subdirectory(lttng)
add_subdirectory(relay)
add_subdirectory(sinks)

hpctrace_folder_sources(sources)
add_executable(hpctrace-collector ${sources} lttng/shim/privacy.cpp)
hpctrace_uses(hpctrace-collector collector/sinks)
set_target_properties(hpctrace-collector PROPERTIES ENABLE_EXPORTS ON)
hpctrace_place(hpctrace-collector lib/hpctrace)
