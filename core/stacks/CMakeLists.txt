add_subdirectory(unwind)

hpctrace_folder_sources(sources)
hpctrace_in_process_library(hpctrace-stacks lib/hpctrace ${sources})
hpctrace_uses(hpctrace-stacks core/stacks/unwind)
add_library(hpctrace_core_stacks ALIAS hpctrace-stacks)
