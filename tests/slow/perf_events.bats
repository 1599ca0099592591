#!/usr/bin/env bats
# perf_event_open under Debian's PAPI, and on AArch64.

load ../helpers

@test "perf_event_open: PAPI's presets count exactly, on both vendors" {
    gcc -O1 "$ROOT/tests/programs/papi.c" -lpapi -o papi
    same "$(baremeter exec --target emulator:intel ./papi)" "200000 100000"
    same "$(baremeter exec --target emulator:amd ./papi)" "200000 100000"
}

@test "perf_event_open: the same counts on AArch64" {
    same "$(baremeter exec --arch aarch64 "$(ARCH=aarch64 program perf_events.c)")" \
        "$(<"$ROOT/tests/programs/perf_events.txt")"
}
