hpctrace_folder(USES analysis/compare output/html output/text LINKS nlohmann_json::nlohmann_json)
hpctrace_web_page(hpctrace_output_compare web/page.html web/main.js web/compare.css)
# It takes long to optimise, and handles little data.
set_source_files_properties(compare_json.cpp PROPERTIES COMPILE_OPTIONS -O1)
