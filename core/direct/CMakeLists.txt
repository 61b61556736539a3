hpctrace_folder_sources(sources)
hpctrace_in_process_library(hpctrace-direct lib/hpctrace ${sources})
hpctrace_uses(hpctrace-direct core/recorder)
target_link_libraries(hpctrace-direct PRIVATE PkgConfig::lttng_ust lttng-ust-tracepoint)
