# The page's styles and scripts go into its template, and that into the program.
set(script_files elements.js format.js colours.js tables.js summary.js matrix.js stretch.js timeline_layout.js
  timeline_painter.js timeline_hover.js timeline.js main.js)
list(TRANSFORM script_files PREPEND web/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/page.html web/page.css ${script_files})
set(scripts "")
foreach(script_file IN LISTS script_files)
  file(READ ${script_file} script)
  string(APPEND scripts "${script}")
endforeach()
file(READ web/page.css styles)
file(READ web/page.html page)
set(data ")page\", R\"page(")
string(CONFIGURE "${page}" page @ONLY)
file(CONFIGURE OUTPUT page.html.inc CONTENT "R\"page(@page@)page\"" @ONLY)

hpctrace_folder(USES output/common output/slices LINKS nlohmann_json::nlohmann_json)
target_include_directories(hpctrace_output_html PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# These take long to optimise, and handle little data.
set_source_files_properties(page.cpp report_data.cpp timeline_data.cpp PROPERTIES COMPILE_OPTIONS -O1)
