hpctrace_folder(USES core/format LINKS nlohmann_json::nlohmann_json)
target_link_libraries(hpctrace_trace_model PUBLIC fmt::fmt)
