hpctrace_folder_sources(sources)
add_executable(hpctrace-shepherd ${sources})
hpctrace_uses(hpctrace-shepherd cli/launch)
# Every task starts one, with the program's LD_LIBRARY_PATH.
target_link_options(hpctrace-shepherd PRIVATE -static-libstdc++ -static-libgcc)
hpctrace_place(hpctrace-shepherd lib/hpctrace)
