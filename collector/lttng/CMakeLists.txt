add_subdirectory(common)

hpctrace_folder(USES collector/lttng/common LINKS fmt::fmt)
if(NOT has_lttng)
  hpctrace_leave_out(hpctrace_collector_lttng control.cpp)
  return()
endif()
target_link_libraries(hpctrace_collector_lttng PRIVATE PkgConfig::lttng_ctl)

add_library(hpctrace-lttng-privacy SHARED shim/pace.cpp shim/privacy.cpp)
hpctrace_place(hpctrace-lttng-privacy lib/hpctrace)

add_library(hpctrace-packet-provider MODULE provider/packet_tracepoint.cpp)
target_link_libraries(hpctrace-packet-provider PRIVATE PkgConfig::lttng_ust)
hpctrace_place(hpctrace-packet-provider lib/hpctrace)
