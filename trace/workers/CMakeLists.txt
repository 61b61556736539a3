hpctrace_folder(USES trace/model core/job)

# They link no MPI: the one that suits the launcher is opened first.
set(libraries)
foreach(name IN LISTS mpi_names)
  list(APPEND libraries ${mpi_${name}_library})
  add_library(engine_${name} MODULE mpi/engine.cpp)
  target_compile_options(engine_${name} PRIVATE ${mpi_${name}_flags})
  set_target_properties(engine_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${mpi_${name}_stem})
  hpctrace_place(engine_${name} lib/hpctrace/engines COMPONENT back_ends)
endforeach()
list(JOIN libraries : libraries)
target_compile_definitions(hpctrace_trace_workers PRIVATE HPCTRACE_MPI_LIBRARIES="${libraries}")
