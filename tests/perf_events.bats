#!/usr/bin/env bats
# perf_event_open in a task. tests/slow/api_linux.bats shows that Linux prints the same lines.
# shellcheck disable=SC2154 # `run --separate-stderr` sets $stderr

load helpers

@test "perf_event_open: groups, ioctls, RDPMC and threads count exactly, on shared CPUs or their own" {
    local program wanted
    program=$(program perf_events.c) wanted=$(<"$ROOT/tests/programs/perf_events.txt")
    run -0 --separate-stderr baremeter exec --target emulator "$program"
    same "$output" "$wanted"
    holds "$stderr" "asked perf_event_open for more counters at once than are free"
    same "$(baremeter stat --target emulator:amd --cpus 3 -e branches "$program")" "$wanted"
}

@test "perf_event_open: what cannot be counted fails, or shows that it did not run" {
    run -0 --separate-stderr baremeter exec --target emulator "$(program perf_events.c)" limits
    same "$output" "sampling: Operation not supported
whole CPU: Permission denied
not modelled: No such file or directory
ran 1 1 1 1 0
again 1
ended thread 2, 1"
    holds "$stderr" "use baremeter record"
    holds "$stderr" "counts L1-dcache-loads:u, which the emulator simulates"
    holds "$stderr" "no counter is free"
    run -1 baremeter exec --target qemu "$(program perf_events.c)"
    holds "$output" "for instructions:u: no PMU"
}
