traced_program(showcase programs/showcase.c MPIS mpich FLAGS -fopenmp)
traced_program(crowded programs/crowded.c PLAIN FLAGS -fopenmp)
set(stubs ${PROJECT_SOURCE_DIR}/user/include)
traced_program(named programs/named.c MPIS mpich DEPENDS ${stubs}/hpctrace.h FLAGS -I${stubs})

hpctrace_tests(pictures_test browser.cpp export_test.cpp page_test.cpp report_test.cpp)
# A build without OTF2 promises a clear refusal instead.
get_target_property(export_sources hpctrace_output_export_otf2 SOURCES)
if(export_sources MATCHES writer)
  target_sources(pictures_test PRIVATE otf2_test.cpp)
else()
  target_compile_definitions(pictures_test PRIVATE WITHOUT_OTF2)
endif()
