find_path(KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos REQUIRED)
find_library(KOKKOS_LIBRARY NAMES kokkoscore trilinos_kokkoscore REQUIRED)
traced_program(kokkos_uneven programs/kokkos_uneven.cc MPIS mpich GCC
  FLAGS -std=c++17 -isystem${KOKKOS_INCLUDE_DIR} -DMPICH_SKIP_MPICXX ${KOKKOS_LIBRARY} -lstdc++ -lm)
traced_program(newer_kokkos programs/newer_kokkos.c PLAIN FLAGS -fopenmp)
traced_program(libkokkos_tool.so programs/kokkos_tool.c PLAIN FLAGS -shared -fPIC)

traced_program(libroctx64.so programs/roctx_library.c PLAIN FLAGS -shared -fPIC)
traced_program(roctx programs/roctx.c PLAIN DEPENDS @/libroctx64.so FLAGS -L@ -lroctx64 -Wl,-rpath,$ORIGIN)
add_dependencies(program_roctx program_libroctx64.so)
traced_program(libdevice.so programs/hip_wait.c PLAIN FLAGS -DLIBRARY -shared -fPIC)
traced_program(hip_wait programs/hip_wait.c PLAIN DEPENDS @/libdevice.so FLAGS -L@ -ldevice -Wl,-rpath,$ORIGIN)
add_dependencies(program_hip_wait program_libdevice.so)

# These need NVIDIA's headers, which come with a GPU's toolkit.
if(TARGET hpctrace-cuda)
  set(cuda -isystem${CUPTI_INCLUDE_DIR} -isystem${CUDA_INCLUDE_DIR})
  traced_program(nvtx programs/nvtx.c PLAIN GCC FLAGS ${cuda} -pthread -ldl)
  file(REAL_PATH ${CUPTI_LIBRARY} cupti)
  string(REGEX MATCH "libcupti[.]so[.][0-9]+" cupti ${cupti})
  traced_program(${cupti} programs/cupti_stand_in.c PLAIN
    FLAGS ${cuda} -shared -fPIC -pthread -Wl,-soname,${cupti},--default-symver)
  traced_program(cuda programs/cuda.c MPIS mpich DEPENDS ${programs_folder}/plain/${cupti}
    FLAGS ${programs_folder}/plain/${cupti} -Wl,-rpath,${programs_folder}/plain)
  add_dependencies(program_cuda program_${cupti})
endif()

hpctrace_tests(accelerators_test cuda_test.cpp device_log_test.cpp kokkos_test.cpp ranges_test.cpp)
target_link_libraries(accelerators_test PRIVATE hpctrace_collector_packing)
