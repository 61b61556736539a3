# Each format is a folder that defines `Format NAME_format()`.
set(formats json otf2 ctf folded csv columns)

hpctrace_folder(USES output/common output/tables)
foreach(name IN LISTS formats)
  add_subdirectory(${name})
  target_link_libraries(hpctrace_output_export PRIVATE hpctrace_output_export_${name})
  string(APPEND declarations "Format ${name}_format();\n")
  string(APPEND calls "${name}_format(), ")
endforeach()
configure_file(formats.cpp.in formats.cpp @ONLY)
target_sources(hpctrace_output_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/formats.cpp)
