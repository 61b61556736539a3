hpctrace_static_library(hpctrace_mpi_meanings mpi/meanings.cpp)
target_link_libraries(hpctrace_mpi_meanings PRIVATE hpctrace_core)

hpctrace_static_library(hpctrace_generator generator/header.cpp generator/template.cpp)
target_include_directories(hpctrace_generator SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
target_link_libraries(hpctrace_generator PUBLIC hpctrace_core fmt::fmt PRIVATE ${LIBCLANG_LIBRARY})

add_executable(hpctrace-generate generator/main.cpp generator/mpi_wrapper.cpp)
target_link_libraries(hpctrace-generate PRIVATE hpctrace_settings hpctrace_mpi_meanings hpctrace_generator)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ctf/preamble.tsdl)
file(READ ctf/preamble.tsdl preamble)
file(CONFIGURE OUTPUT preamble.tsdl.inc CONTENT "R\"tsdl(@preamble@)tsdl\"" @ONLY)

hpctrace_static_library(hpctrace_traces
  ctf/durable_file.cpp ctf/finished_trace.cpp ctf/metadata.cpp ctf/stream_reader.cpp ctf/stream_writer.cpp ctf/tsdl.cpp
  direct/babeltrace_graph.cpp direct/direct_trace.cpp direct/event_class.cpp
  raw/node_survey.cpp raw/packet_index.cpp raw/process_definitions.cpp raw/raw_trace.cpp raw/stream_cursor.cpp
  source/binary.cpp source/branches.cpp source/source_line.cpp source/symbolizer.cpp
  trace/assembler.cpp trace/catalog.cpp trace/condition.cpp trace/merge.cpp trace/site_resolver.cpp trace/trace.cpp)
target_include_directories(hpctrace_traces PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hpctrace_traces
  PUBLIC hpctrace_core hpctrace_team fmt::fmt PRIVATE nlohmann_json::nlohmann_json PkgConfig::libdw PkgConfig::babeltrace2)

add_subdirectory(team)
add_subdirectory(analysis)
add_subdirectory(clocks)
add_subdirectory(finish)
add_subdirectory(views)
add_subdirectory(cli)
add_subdirectory(export)
add_subdirectory(page)
add_subdirectory(wrap)
