hpctrace_tests(manual_test manual_test.cpp)
