hpctrace_folder_sources(sources)
add_executable(hpctrace-generate ${sources})
hpctrace_uses(hpctrace-generate codegen/header core/events)
target_link_libraries(hpctrace-generate PRIVATE hpctrace_settings)
