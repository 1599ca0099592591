#!/usr/bin/env bats
# The programs' comments derive their answers.

load ../helpers

@test "std::thread and OpenMP give right answers, 50 runs in a row" {
    for _ in {1..50}; do
        echo "exec $(program std_thread.cc); exec $(program openmp.c -fopenmp)"
    done >list.jobs
    run -0 --separate-stderr baremeter run --cpus 4 list.jobs
    same "$(sort <<<"$output" | uniq -c | xargs)" "50 4 threads, sum 5000050000 50 4501500"
}

@test "a crowd of threads on 1 and 3 CPUs adds up, also while every call parks to be drained" {
    crowd=$(program crowd.c)
    echo "exec $crowd; record -g -c 5000 --endpoint 16 $crowd; stat $crowd" >list.jobs
    for cpus in 1 3; do
        run -0 --separate-stderr baremeter run --cpus $cpus --timeout 60 list.jobs
        same "$(grep -c '^240 240 240 12$' <<<"$output")" 3
    done
}

@test "a Go program is preempted and signalled, and catches its own fault" {
    go build -o runtime "$ROOT/tests/programs/runtime.go"
    for cpus in 1 2; do
        run -0 --separate-stderr baremeter exec --cpus $cpus --timeout 60 ./runtime
        same "$output" "$(./runtime)"
    done
}
