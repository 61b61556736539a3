traced_program(hybrid programs/hybrid.c FLAGS -fopenmp)
traced_program(regions programs/regions.c PLAIN FLAGS -fopenmp)
traced_program(own_events programs/own_events.c MPIS mpich FLAGS -llttng-ust)
traced_program(tidy_daemon programs/tidy_daemon.c MPIS mpich)
traced_program(libexchange.so programs/exchange.c MPIS mpich FLAGS -O2 -shared -fPIC)
set(with_library FLAGS -O2 -L@ -lexchange -Wl,-rpath,$ORIGIN)
traced_program(lines programs/lines.c MPIS mpich DEPENDS @/libexchange.so ${with_library})
traced_program(lines_gcc programs/lines.c MPIS mpich GCC DEPENDS @/libexchange.so ${with_library} -no-pie)
traced_program(libstand_in.so programs/stand_in.c PLAIN FLAGS -DLIBRARY -shared -fPIC)
traced_program(stand_in programs/stand_in.c PLAIN DEPENDS @/libstand_in.so FLAGS -L@ -lstand_in -Wl,-rpath,$ORIGIN)
traced_program(weak_probe programs/weak_probe.c PLAIN)

hpctrace_tests(recording_test
  bad_input_test.cpp direct_mode_test.cpp installed_test.cpp run_test.cpp source_lines_test.cpp)
