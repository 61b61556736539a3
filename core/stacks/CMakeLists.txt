add_subdirectory(unwind)

hpctrace_folder_sources(sources)
hpctrace_in_process_library(hpctrace-stacks lib/hpctrace ${sources})
hpctrace_uses(hpctrace-stacks core/stacks/unwind)
# A signal handler must not be the first to bind a name.
target_link_options(hpctrace-stacks PRIVATE LINKER:-z,now)
add_library(hpctrace_core_stacks ALIAS hpctrace-stacks)
