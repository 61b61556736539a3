add_executable(made_up_job made_up_job.cpp)
target_link_libraries(made_up_job PRIVATE hpctrace_settings hpctrace_collector_packing hpctrace_core_job fmt::fmt)
set_target_properties(made_up_job PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${programs_folder}/plain)

hpctrace_tests(scale_test scale_test.cpp)

# For bench/packed.py. It runs LTTng as the collector does.
add_executable(replay_node replay_node.cpp ${PROJECT_SOURCE_DIR}/collector/lttng/shim/privacy.cpp)
target_link_libraries(replay_node PRIVATE hpctrace_settings hpctrace_collector_sinks hpctrace_trace_raw)
set_target_properties(replay_node PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${programs_folder}/plain)
