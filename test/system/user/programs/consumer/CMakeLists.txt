# A user's project.
cmake_minimum_required(VERSION 3.16)
project(consumer C Fortran)
find_package(hpctrace 0.1 REQUIRED)

add_executable(in_c ../timers.c)
target_include_directories(in_c PRIVATE ../../../../..)
target_link_libraries(in_c PRIVATE hpctrace::hpctrace)

add_executable(in_fortran ../timers.f90)
target_link_libraries(in_fortran PRIVATE hpctrace::fortran)
