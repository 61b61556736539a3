hpctrace_tests(view_test firefox.cpp page_test.cpp server_test.cpp)
target_link_libraries(view_test PRIVATE hpctrace_test_browser)
