hpctrace_folder(USES output/html trace/open LINKS nlohmann_json::nlohmann_json PkgConfig::zstd)
target_compile_definitions(hpctrace_output_view PRIVATE HPCTRACE_VERSION="${PROJECT_VERSION}")

# Debian builds it as a library. Elsewhere it is one header.
pkg_check_modules(httplib QUIET IMPORTED_TARGET cpp-httplib)
find_path(HTTPLIB_INCLUDE_DIR httplib.h)
if(httplib_FOUND)
  target_link_libraries(hpctrace_output_view PRIVATE PkgConfig::httplib)
elseif(HTTPLIB_INCLUDE_DIR)
  target_include_directories(hpctrace_output_view SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
else()
  say_missing(cpp-httplib "there will be no 'hpctrace view'" libcpp-httplib-dev)
  hpctrace_leave_out(hpctrace_output_view server.cpp)
endif()
