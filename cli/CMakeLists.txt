add_subdirectory(launch)
add_subdirectory(doctor)
add_subdirectory(shepherd)

hpctrace_folder_sources(sources)
add_executable(hpctrace ${sources})
hpctrace_uses(hpctrace cli/doctor collector/relay output/compare output/export output/html output/json output/text
  output/view analysis/summary trace/finish trace/open trace/packed trace/summary)
target_compile_definitions(hpctrace PRIVATE HPCTRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hpctrace PRIVATE CLI11::CLI11)
# CLI11 takes long to optimise, and parses one short line.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
hpctrace_place(hpctrace bin)
