hpctrace_folder_sources(sources)
add_executable(hpctrace-wrap ${sources})
hpctrace_uses(hpctrace-wrap codegen/header core/format)
# It waits for libclang and the compiler, and builds faster so.
target_compile_options(hpctrace-wrap PRIVATE -O0)
hpctrace_place(hpctrace-wrap lib/hpctrace)

# What a plug-in is built from.
set(sources share/hpctrace/wrap)
foreach(name hpctrace_cuda.h runtime.c runtime.h wrapper.in wrappers.in)
  configure_file(templates/${name} ${PROJECT_BINARY_DIR}/${sources}/${name} COPYONLY)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/core/format/plugin.h ${PROJECT_BINARY_DIR}/${sources}/core/format/plugin.h COPYONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${sources}/ DESTINATION ${sources})
