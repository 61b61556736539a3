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

# For code that enters a program without a sanitizer's runtime. It passes calls on by their registers, whatever the
# callee's type.
function(sanitize_by_traps target)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-fsanitize=undefined -fno-sanitize=function -fsanitize-trap=undefined>)
endfunction()

targets_under(${PROJECT_SOURCE_DIR} targets)

# The core is part of both kinds of target, so the shared libraries get a copy of their own.
add_library(hpctrace_core_with_traps STATIC)
set(core_of_both "^hpctrace_core_(support|events|format|ring|job)$")
set(core_libraries ${targets})
list(FILTER core_libraries INCLUDE REGEX ${core_of_both})
foreach(library IN LISTS core_libraries)
  get_target_property(sources ${library} SOURCES)
  target_sources(hpctrace_core_with_traps PRIVATE ${sources})
endforeach()
target_include_directories(hpctrace_core_with_traps SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
target_link_libraries(hpctrace_core_with_traps PRIVATE hpctrace_settings fmt::fmt-header-only)
sanitize_by_traps(hpctrace_core_with_traps)

foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "SHARED|MODULE" OR target STREQUAL hpctrace_core_stacks_unwind)
    sanitize_by_traps(${target})
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      get_property(libraries TARGET ${target} PROPERTY ${property})
      # A test that links one of these keeps its own copy.
      list(TRANSFORM libraries REPLACE ${core_of_both}
        "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,\\0,hpctrace_core_with_traps>")
      set_property(TARGET ${target} PROPERTY ${property} ${libraries})
    endforeach()
  elseif(type MATCHES "EXECUTABLE|STATIC")
    sanitize_with_runtime(${target})
  endif()
endforeach()
