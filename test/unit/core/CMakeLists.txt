set(core ${PROJECT_SOURCE_DIR}/core)
# The ring's own sources again, so that ThreadSanitizer sees both ends.
hpctrace_tests(ring_test ring_test.cpp ${core}/ring/ring_reader.cpp ${core}/ring/ring_writer.cpp)
if(NOT HPCTRACE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)  # It runs neither with AddressSanitizer nor under QEMU.
  target_compile_options(ring_test PRIVATE -fsanitize=thread $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  target_link_options(ring_test PRIVATE -fsanitize=thread)
endif()

hpctrace_tests(core_test file_test.cpp shm_folder_test.cpp)
