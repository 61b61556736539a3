option(HPCTRACE_OTF2 "Build the OTF2 export, if libotf2 is found" ON)

hpctrace_folder(USES analysis/model trace/open LINKS nlohmann_json::nlohmann_json)

if(HPCTRACE_OTF2)
  pkg_check_modules(otf2 QUIET IMPORTED_TARGET otf2>=3.0)
  if(NOT otf2_FOUND)
    say_missing("OTF2 3" "'hpctrace export' will not write that format" libopen-trace-format2-dev)
  endif()
endif()
if(HPCTRACE_OTF2 AND otf2_FOUND)
  target_sources(hpctrace_output_export PRIVATE
    otf2/archive.cpp otf2/definitions.cpp otf2/mpi_records.cpp otf2/teams.cpp otf2/writer.cpp)
  target_link_libraries(hpctrace_output_export PRIVATE PkgConfig::otf2)
else()
  target_sources(hpctrace_output_export PRIVATE otf2/absent.cpp)
endif()
