find_package(GTest REQUIRED)
include(GoogleTest)

add_library(hpctrace_test_support STATIC support/events.cpp support/job.cpp support/sandbox.cpp)
target_include_directories(hpctrace_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(hpctrace_test_support PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}" CMAKE_PROGRAM="${CMAKE_COMMAND}")
target_compile_definitions(hpctrace_test_support PUBLIC SANITIZED=$<BOOL:${HPCTRACE_SANITIZE}>)
target_compile_options(hpctrace_test_support PUBLIC -O0)  # They only wait for other programs, and build faster so.
target_link_libraries(hpctrace_test_support
  PUBLIC hpctrace_core_job fmt::fmt nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)

# One executable for the tests of a folder. Their label is `unit` or `system`, after the folder around that.
function(hpctrace_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE hpctrace_test_support)
  string(REGEX REPLACE ".*/test/(unit|system).*" "\\1" label ${CMAKE_CURRENT_SOURCE_DIR})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300 LABELS ${label})
endfunction()

add_subdirectory(unit)
add_subdirectory(system)
