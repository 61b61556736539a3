# Each program carries the probe.
function(probed_program name source)
  set(probe ${CMAKE_CURRENT_SOURCE_DIR}/programs/probe.c)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS")
  traced_program(${name} ${source} GCC ${arg_UNPARSED_ARGUMENTS} DEPENDS ${probe} FLAGS ${probe} -pthread ${arg_FLAGS})
endfunction()

probed_program(hard_threads programs/threads.c MPIS mpich)
probed_program(hard_process programs/process.c PLAIN FLAGS -I${PROJECT_SOURCE_DIR}/user/include)
probed_program(signalled programs/signalled.cc PLAIN FLAGS -lstdc++ -lm)
probed_program(signalled_asan programs/signalled.cc PLAIN FLAGS -O0 -fsanitize=address -lstdc++ -lm)
probed_program(probed_gcc_results ../openmp/programs/gcc_results.c PLAIN FLAGS -O2 -fopenmp)
probed_program(probed_optional ../cases/programs/optional_functions.c MPIS mpich)
probed_program(probed_asan ../cases/programs/sanitized.c MPIS mpich FLAGS -fsanitize=address)

hpctrace_tests(unchanged_test unchanged_test.cpp)
