// For a program that opens us late, without a preload.
#include "core/support/standard_error.hpp"

constinit hpctrace::FileIdentity hpctrace_first_stderr;

[[gnu::constructor]] static void remember() { hpctrace::remember_standard_error(); }
