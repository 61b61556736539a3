# For rattler-build. conda-forge has neither lttng-tools nor babeltrace2 nor OTF2, so this package goes without them.
package:
  name: hpctrace
  version: "0.1.0"

source:
  path: ../..

build:
  script:
    - export MPICH_CC=$CC OMPI_CC=$CC
    - cmake $CMAKE_ARGS -B build -G Ninja -DCMAKE_INSTALL_PREFIX=$PREFIX
      "-DHPCTRACE_MPI_COMPILERS=$BUILD_PREFIX/bin/mpicc;$BUILD_PREFIX/bin/mpicc_abi;$PREFIX/bin/mpicc"
    - cmake --build build --parallel $CPU_COUNT
    - cmake --install build --strip

requirements:
  # The two MPIs exclude each other, and only their headers are needed. So one goes here, and neither is needed to run.
  build:
    - gcc_linux-${{ "aarch64" if aarch64 else "64" }}
    - gxx_linux-${{ "aarch64" if aarch64 else "64" }}
    - sysroot_linux-${{ "aarch64" if aarch64 else "64" }} 2.28.*
    - cmake
    - ninja
    - pkg-config
    - mpich >=5
  host:
    - openmpi >=5
    - clangdev 22.*
    - llvm-openmp
    - cli11
    - cpp-httplib
    - elfutils
    - fmt
    - nlohmann_json
    - xxhash
    - zlib
    - liblzma-devel
    - zstd
  ignore_run_exports:
    from_package: [mpich, openmpi, llvm-openmp, cpp-httplib, cli11, zlib, liblzma-devel]
  run:
    # For `hpctrace wrap`: libclang, and its built-in headers.
    - libclang13
    - clang-22

tests:
  - script:
      - hpctrace run --sample on -o trace -- sleep 0.1
      - hpctrace report trace

about:
  summary: A tracer for MPI + OpenMP programs, which names the function to fix
