hpctrace_folder(USES analysis/steps LINKS nlohmann_json::nlohmann_json)
# It takes long to optimise, and handles little data.
set_source_files_properties(run.cpp PROPERTIES COMPILE_OPTIONS -O1)
