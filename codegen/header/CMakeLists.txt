hpctrace_folder(USES core/support LINKS fmt::fmt ${LIBCLANG_LIBRARY})
target_include_directories(hpctrace_codegen_header SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
