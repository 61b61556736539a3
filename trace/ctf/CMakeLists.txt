hpctrace_folder(USES trace/model LINKS nlohmann_json::nlohmann_json)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS preamble.tsdl)
file(READ preamble.tsdl preamble)
file(CONFIGURE OUTPUT preamble.tsdl.inc CONTENT "R\"tsdl(@preamble@)tsdl\"" @ONLY)
target_include_directories(hpctrace_trace_ctf PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
