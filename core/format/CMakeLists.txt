hpctrace_folder(USES core/events)
target_include_directories(hpctrace_core_format SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
