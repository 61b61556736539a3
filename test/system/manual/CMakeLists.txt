hpctrace_tests(manual_test commands_test.cpp configure_test.cpp manual_test.cpp)
