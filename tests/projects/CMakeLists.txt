# A user's project, built beside the examples.
cmake_minimum_required(VERSION 3.16)
project(measured C CXX)
find_package(baremeter 0.1 REQUIRED)

add_executable(counters counters.c)
target_link_libraries(counters baremeter::baremeter)

add_executable(bench bench.c)
add_executable(bench_sort bench_sort.cc)
target_link_libraries(bench baremeter::bench)
target_link_libraries(bench_sort baremeter::bench)

enable_testing()
add_test(NAME divide COMMAND baremeter::tool bench $<TARGET_FILE:bench> divide)
