#!/usr/bin/env bats
# A short, seeded round of `make fuzz`. The assertions are in tests/fuzz/, and the sanitizers'.

load ../helpers

# Every run tries the same inputs. So none is made from the operands of comparisons, which include
# addresses, and leaks are looked for only at the end.
fuzz() {
    run -0 "$ROOT/tests/fuzz/run.sh" "$BUILD" "$1" -seed=1 -use_cmp=0 -detect_leaks=0 -runs="$2"
    holds "$output" "#$2"
}

@test "fuzz: logs, through every report" { fuzz log 1500; }
@test "fuzz: job files" { fuzz job 20000; }
@test "fuzz: events, metrics and event files" { fuzz event 1500; }
@test "fuzz: nanobench's configs and snippets" { fuzz config 5000; }
@test "fuzz: upload frames and differences" { fuzz upload 5000; }
@test "fuzz: archives and executables in the monitor" { fuzz archive 20000; }
@test "fuzz: the kernel's mappings" { fuzz mappings 3000; }
@test "fuzz: boot information" { fuzz boot 10000; }
@test "fuzz: unwind tables, and the kernel's walks by them" { fuzz unwind 1500; }
@test "fuzz: a task's calls on paths" { fuzz paths 10000; }
@test "fuzz: the loader" { fuzz loader 10000; }
@test "fuzz: requests for the host's files" { fuzz requests 3000; }
@test "fuzz: signal frames" { fuzz signal_frame 20000; }
