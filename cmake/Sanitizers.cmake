# Instruments every target defined so far. See "Sanitizers" in docs/development.md.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "HPCTRACE_SANITIZE needs Clang. Configure with: cmake --preset sanitize")
endif()

function(targets_under folder result)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    targets_under(${child} more)
    list(APPEND targets ${more})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

function(sanitize_with_runtime target)
  set(flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(${target} PRIVATE ${flags} -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  target_link_options(${target} PRIVATE ${flags})
endfunction()

# For code that enters a program without a sanitizer's runtime.
function(sanitize_by_traps target)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsanitize=undefined -fsanitize-trap=undefined>)
endfunction()

targets_under(${PROJECT_SOURCE_DIR} targets)

# The core is part of both kinds of target, so the shared libraries get a copy of their own.
add_library(hpctrace_core_with_traps STATIC)
get_target_property(sources hpctrace_core SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/core/)
target_sources(hpctrace_core_with_traps PRIVATE ${sources})
target_include_directories(hpctrace_core_with_traps SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
get_target_property(libraries hpctrace_core LINK_LIBRARIES)
target_link_libraries(hpctrace_core_with_traps PRIVATE ${libraries})
sanitize_by_traps(hpctrace_core_with_traps)

foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "SHARED|MODULE")
    sanitize_by_traps(${target})
    get_target_property(libraries ${target} LINK_LIBRARIES)
    list(TRANSFORM libraries REPLACE "^hpctrace_core$" hpctrace_core_with_traps)
    set_target_properties(${target} PROPERTIES LINK_LIBRARIES "${libraries}")
  elseif(type MATCHES "EXECUTABLE|STATIC")
    sanitize_with_runtime(${target})
  endif()
endforeach()
