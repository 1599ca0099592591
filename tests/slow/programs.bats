#!/usr/bin/env bats
# Other runtimes, and other targets, for programs that nobody built for us. Linux is the judge.
# shellcheck disable=SC2154 # run sets $stderr

load ../helpers
load ../usb/helpers

@test "Go, Rust and OpenMP programs run with more threads than CPUs" {
    seq 100 >numbers
    GOCACHE=$PWD/cache go build -o go "$ROOT/tests/programs/workers.go"
    /usr/bin/rustc -O "$ROOT/tests/programs/collatz.rs"
    gcc -O2 -fopenmp "$ROOT/tests/programs/openmp.c" -o openmp
    export OMP_NUM_THREADS=4 GOMAXPROCS=4
    run -0 --separate-stderr baremeter run - <<<'stat ./go numbers; record ./collatz; exec ./openmp'
    same "$output" "$(./go numbers && ./collatz && ./openmp)"
    [[ $stderr != *"not supported here"* ]]
}

@test "Google Benchmark's shared library and openssl speed time themselves" {
    cat >timed.cc <<'END'
#include <benchmark/benchmark.h>
static void adding(benchmark::State &state) { int n = 0; for (auto _ : state) benchmark::DoNotOptimize(n++); }
BENCHMARK(adding);
BENCHMARK_MAIN();
END
    g++ -O2 timed.cc -lbenchmark -o timed
    baremeter exec --keep out.json ./timed --benchmark_min_time=0.01 --benchmark_out=out.json
    same "$(jq '.context.num_cpus == 1 and .benchmarks[0].iterations > 1000' out.json)" true
    run -0 baremeter exec openssl speed -seconds 1 -bytes 1024 md5
    [[ $output =~ md5\ +[1-9][0-9]+\.[0-9]+k ]]
}

@test "a stick holds what its job opens, and no other file or variable" {
    mkdir tree named && echo wanted >tree/file && echo other >named/unused && echo private >beside
    TOKEN=not-for-sticks run -0 image 'exec --file named grep -r ant tree' --boot end=poweroff
    holds "$output" "$(pwd -P)/tree/file"
    holds "$output" /libc.so.6
    holds "$output" /named/unused
    [[ $output != *beside* ]]
    run -1 grep -ac not-for-sticks usb.img
    pc "${STICK[@]}" -cpu max -serial file:baremeter.log
    same "$(records output .text) $(records end .status)" "tree/file:wanted 0"
}

@test "AArch64 runs a dynamic program with Debian's libraries for it" {
    aarch64-linux-gnu-gcc -O2 -pthread "$ROOT/tests/programs/file_calls.c" -o arm
    gcc -O2 -pthread "$ROOT/tests/programs/file_calls.c" -o native
    printf 0123456789 >given
    run -0 --separate-stderr baremeter exec ./arm
    same "$output" "$(./native | cat)"
    holds "$(records module .path)" /ld-linux-aarch64.so.1
}

@test "a file larger than the machine's memory is read to its end" {
    truncate -s 1G large
    echo end >>large
    same "$(baremeter exec --memory 64M tail -c 4 large)" end
}
