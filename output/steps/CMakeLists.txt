hpctrace_folder(USES analysis/steps)
target_link_libraries(hpctrace_output_steps PUBLIC nlohmann_json::nlohmann_json)
# It takes long to optimise, and handles little data.
set_source_files_properties(steps_json.cpp PROPERTIES COMPILE_OPTIONS -O1)
