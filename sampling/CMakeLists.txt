hpctrace_folder_sources(sources)
hpctrace_in_process_library(hpctrace-sampling lib/hpctrace ${sources} signal.S)
hpctrace_uses(hpctrace-sampling core/recorder core/stacks core/loader)
target_link_libraries(hpctrace-sampling PRIVATE fmt::fmt-header-only)

target_sources(hpctrace_loader PRIVATE loader/entry.cpp)
