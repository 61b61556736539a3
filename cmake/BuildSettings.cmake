# Compiler settings, and the kinds of target that hpctrace is made of.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A target is compiled in one go, which halves the time. So private names must differ within a folder.
option(CMAKE_UNITY_BUILD "Compile each target as one translation unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_library(hpctrace_settings INTERFACE)
target_include_directories(hpctrace_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(hpctrace_settings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -ffunction-sections
                            $<$<BOOL:${HPCTRACE_WARNINGS_AS_ERRORS}>:-Werror>>)
# Clang 19 blames each caller of std::stable_sort for a deprecated function that libstdc++ 12 calls inside it.
set(stable_sort_workaround $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
target_compile_options(hpctrace_settings INTERFACE ${stable_sort_workaround})
target_link_options(hpctrace_settings INTERFACE LINKER:--gc-sections LINKER:--as-needed)
# Before glibc 2.34 these are libraries of their own.
target_link_libraries(hpctrace_settings INTERFACE -ldl -lpthread -lrt)

# The build tree has the layout of an installed one, so both run the same way.
function(hpctrace_place target folder)
  target_link_libraries(${target} PRIVATE hpctrace_settings)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  if(folder MATCHES "^lib/hpctrace")
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
  endif()
  install(TARGETS ${target} DESTINATION ${folder} ${ARGN})
endfunction()

# A library that enters the traced program. It brings its own hidden C++ library, so that it neither needs nor
# changes the program's, and it is never unloaded.
function(hpctrace_in_process_library name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "COMPONENT" "")
  add_library(${name} SHARED ${arg_UNPARSED_ARGUMENTS})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-plt -fno-semantic-interposition>)
  target_link_options(${name} PRIVATE -static-libstdc++ LINKER:-z,defs LINKER:-z,nodelete LINKER:-Bsymbolic-functions
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  if(arg_COMPONENT)
    hpctrace_place(${name} ${folder} COMPONENT ${arg_COMPONENT})
  else()
    hpctrace_place(${name} ${folder})
  endif()
endfunction()
