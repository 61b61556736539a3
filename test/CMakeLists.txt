find_package(GTest REQUIRED)
include(GoogleTest)

add_library(hpctrace_test_support STATIC support/events.cpp support/job.cpp support/sandbox.cpp)
target_include_directories(hpctrace_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(hpctrace_test_support PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}" CMAKE_PROGRAM="${CMAKE_COMMAND}")
target_compile_options(hpctrace_test_support PUBLIC -O0)  # They only wait for other programs, and build faster so.
target_link_libraries(hpctrace_test_support
  PUBLIC hpctrace_core fmt::fmt nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)

# One executable for the tests of a folder.
function(hpctrace_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE hpctrace_test_support)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(cases)
add_subdirectory(recording)
add_subdirectory(messages)
add_subdirectory(openmp)
add_subdirectory(cluster)
add_subdirectory(faults)
add_subdirectory(manual)
add_subdirectory(pictures)
add_subdirectory(scale)
add_subdirectory(user)
add_subdirectory(waits)
