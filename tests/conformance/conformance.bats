#!/usr/bin/env bats
# Debian's Linux judges the PMU model: its drivers were written against silicon, and ours were not.
# Its counts must equal ours, and both follow from the listing in tests/conformance/loop.S.

load ../helpers

INSTRUCTIONS=2000008
BRANCHES=1000001
PERIOD=20011

# Both tools print the count, a unit and the event first.
counts_in() {
    grep -oE '^[0-9]+,,(instructions|branches|cycles):u' <<<"$1"
}

# judge PART DRIVER VERSION COUNTERS
judge() {
    local loop=$BUILD/conformance/loop linux ours
    linux=$("$ROOT/tests/conformance/linux.sh" "$1" "$ROOT/tests/conformance/judge.sh" "$loop")
    echo "$linux"

    grep -qxF "Performance Events: $2 PMU driver." <<<"$linux"
    grep -qxF "... version: $3" <<<"$linux"
    grep -qxF "... generic registers: $4" <<<"$linux"
    [[ $linux != *warning:* ]]

    grep -q "^$INSTRUCTIONS,,instructions:u," <<<"$linux"
    grep -q "^$BRANCHES,,branches:u," <<<"$linux"
    grep -q "^$INSTRUCTIONS,,cycles:u," <<<"$linux"
    grep -qx "samples $((INSTRUCTIONS / PERIOD))" <<<"$linux"

    # Only the loop's first and last turns surprise, and only 256 faults can evict its code.
    grep -qE '^[1-9],,branch-misses:u,' <<<"$linux"
    grep -qE '^[1-9][0-9]{0,2},,L1-icache-load-misses(:u)?,' <<<"$linux"

    ours=$(baremeter stat --target "emulator:$1" -x, -e instructions:u,branches:u,cycles:u "$loop" 2>&1)
    same "$(counts_in "$ours")" "$(counts_in "$linux")"
}

@test "conformance: Linux agrees on intel" {
    judge intel 'PEBS fmt3+, Skylake events, 32-deep LBR, full-width counters, Intel' 4 4
}

@test "conformance: Linux agrees on amd" {
    judge amd 'Fam17h+ core perfctr, AMD' 0 6
}

@test "conformance: Linux agrees on amd-v2" {
    judge amd-v2 'Fam17h+ 16-deep LBR, core perfctr, AMD' 2 6
}

@test "conformance: Linux agrees on amd-legacy" {
    judge amd-legacy 'AMD' 0 4
}
