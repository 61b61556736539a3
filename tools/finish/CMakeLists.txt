hpctrace_static_library(hpctrace_finish finish.cpp magnitudes.cpp open_trace.cpp write_ctf.cpp)
target_link_libraries(hpctrace_finish PUBLIC hpctrace_traces PRIVATE hpctrace_clocks Threads::Threads)
