# loaded_module.cpp returns strings, which must come from this program's operator new and not from the recorder's.
hpctrace_tests(stacks_test unwind_test.cpp path_cache_test.cpp shapes.cpp
  ${PROJECT_SOURCE_DIR}/core/stacks/path_cache.cpp ${PROJECT_SOURCE_DIR}/core/recorder/loaded_module.cpp)
target_link_libraries(stacks_test PRIVATE hpctrace_core_stacks_unwind)
# As real programs are built.
set_source_files_properties(shapes.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fomit-frame-pointer;-fno-sanitize=all"
  SKIP_UNITY_BUILD_INCLUSION ON)
