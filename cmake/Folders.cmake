# Each folder is one target, and includes only what it uses. docs/architecture.md has the table that these rows follow.

set(layout_rows core "ompt|gomp|pmpi|user|sampling|gpu" collector trace analysis output cli)

function(row_of folder result)
  set(row 0)
  foreach(names IN LISTS layout_rows)
    if(folder MATCHES "^(${names})(/|$)")
      break()
    endif()
    math(EXPR row "${row} + 1")
  endforeach()
  set(${result} ${row} PARENT_SCOPE)
endfunction()

# Refuses a use that climbs the table, one between two sources, and any of codegen/ but its own of core/.
function(check_use folder used)
  row_of(${folder} own_row)
  row_of(${used} used_row)
  string(REGEX MATCH "^[a-z]+" top ${folder})
  if(top STREQUAL codegen)
    set(own_row 1)
  endif()
  get_property(is_known GLOBAL PROPERTY reach_of_${used} SET)
  if(NOT (used MATCHES "^${top}(/|$)" OR used_row LESS own_row) OR NOT is_known)
    message(FATAL_ERROR "${folder}/ cannot use ${used}/. A folder uses only those that are added before it, in its own "
      "row or the rows above. See the table in docs/architecture.md.")
  endif()
endfunction()

# Lets this folder include from these others and from all that they use. Their libraries are linked to `target`.
function(hpctrace_uses target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(GLOBAL APPEND PROPERTY layout_folders ${folder})
  set_property(GLOBAL APPEND PROPERTY reach_of_${folder} ${folder})
  foreach(used IN LISTS ARGN)
    check_use(${folder} ${used})
    get_property(reach GLOBAL PROPERTY reach_of_${used})
    set_property(GLOBAL APPEND PROPERTY reach_of_${folder} ${reach})
    string(MAKE_C_IDENTIFIER hpctrace_${used} library)
    if(TARGET ${library})
      target_link_libraries(${target} PUBLIC ${library})
    endif()
  endforeach()
endfunction()

# A folder's absent.cpp is built only in place of what needs a missing library.
function(hpctrace_folder_sources result)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/absent[.]cpp$")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# hpctrace_folder([USES folder...] [LINKS library...])
# Makes this folder's sources a library: trace/model/ becomes hpctrace_trace_model.
function(hpctrace_folder)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "USES;LINKS")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER hpctrace_${folder} target)
  hpctrace_folder_sources(sources)
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PRIVATE hpctrace_settings ${arg_LINKS})
  hpctrace_uses(${target} ${arg_USES})
endfunction()

# Builds absent.cpp in place of these sources of this folder's library.
function(hpctrace_leave_out target)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(REMOVE_ITEM sources ${ARGN})
  set_property(TARGET ${target} PROPERTY SOURCES ${sources} absent.cpp)
endfunction()

# After all folders: every build then checks their includes.
function(hpctrace_check_includes)
  get_property(folders GLOBAL PROPERTY layout_folders)
  list(REMOVE_DUPLICATES folders)
  set(table "set(folders ${folders})\n")
  foreach(folder IN LISTS folders)
    get_property(reach GLOBAL PROPERTY reach_of_${folder})
    list(REMOVE_DUPLICATES reach)
    string(APPEND table "set(reach_of_${folder} ${reach})\n")
  endforeach()
  file(CONFIGURE OUTPUT layout.cmake CONTENT "${table}")
  add_custom_target(check_includes ALL WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM
    COMMAND ${CMAKE_COMMAND} -Dtable=${PROJECT_BINARY_DIR}/layout.cmake -P cmake/CheckIncludes.cmake)
endfunction()
