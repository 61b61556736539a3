hpctrace_folder(USES core/format)
target_link_libraries(hpctrace_trace_model PUBLIC fmt::fmt)
