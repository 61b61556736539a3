add_library(hpctrace-lttng-privacy SHARED lttng_pace.cpp lttng_privacy.cpp)
hpctrace_place(hpctrace-lttng-privacy lib/hpctrace)

add_library(hpctrace-packet-provider MODULE packet_tracepoint.cpp)
target_link_libraries(hpctrace-packet-provider PRIVATE PkgConfig::lttng_ust)
hpctrace_place(hpctrace-packet-provider lib/hpctrace)

# What the relay needs too.
hpctrace_static_library(hpctrace_streaming lttng_user.cpp relay_protocol.cpp stream_file.cpp)
target_link_libraries(hpctrace_streaming PUBLIC hpctrace_core fmt::fmt)

add_executable(hpctrace-collector
  collector.cpp job_watch.cpp lttng_channel.cpp lttng_control.cpp lttng_daemon.cpp lttng_privacy.cpp lttng_trial.cpp main.cpp
  packet_store.cpp relay_link.cpp)
target_link_libraries(hpctrace-collector PRIVATE hpctrace_streaming PkgConfig::lttng_ctl)
set_target_properties(hpctrace-collector PROPERTIES ENABLE_EXPORTS ON)
hpctrace_place(hpctrace-collector lib/hpctrace)
