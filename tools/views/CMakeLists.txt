hpctrace_static_library(hpctrace_views diagnosis_text.cpp json.cpp report_text.cpp table.cpp where_text.cpp)
target_link_libraries(hpctrace_views PUBLIC hpctrace_analysis PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O1)
