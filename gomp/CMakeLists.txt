hpctrace_folder_sources(sources)
hpctrace_in_process_library(hpctrace-gomp lib/hpctrace ${sources})
hpctrace_uses(hpctrace-gomp core/stacks core/loader)

target_sources(hpctrace_loader PRIVATE loader/entry.cpp)
