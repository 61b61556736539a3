add_executable(made_up_job made_up_job.cpp)
target_link_libraries(made_up_job PRIVATE hpctrace_settings hpctrace_collector_packing hpctrace_core_job fmt::fmt)
set_target_properties(made_up_job PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${programs_folder}/plain)

hpctrace_tests(scale_test scale_test.cpp)
