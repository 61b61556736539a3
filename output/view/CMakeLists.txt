pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
hpctrace_folder(USES output/html trace/open LINKS nlohmann_json::nlohmann_json PkgConfig::httplib PkgConfig::zstd)
target_compile_definitions(hpctrace_output_view PRIVATE HPCTRACE_VERSION="${PROJECT_VERSION}")
