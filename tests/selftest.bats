#!/usr/bin/env bats
# `baremeter selftest`. The model counts exactly, so its figures are those of the loop's listing in
# user/builtin/x86_64/selftest_arch.h.
# shellcheck disable=SC2154 # `run` sets stderr

load helpers

@test "selftest: it proves each counter, and prints TAP with the raw registers" {
    run -0 --separate-stderr baremeter selftest --target emulator:intel,skid=7
    same "${lines[0]}" "TAP version 13"
    same "${lines[-1]}" "1..$(grep -c '^ok [0-9]* - ' <<<"$output")"
    same "$(grep -cvE '^(ok|#|1\.\.|TAP)' <<<"$output")" 0
    [[ $output != *SKIP* ]]
    holds "$output" "# raw.cpuid.0xa.0=0x7300404 0x0 0x0 0x603"
    holds "$output" "# raw.msr.0x38f=0xf"
    same "$(grep -c 'counter .: 200000 [a-z-]*, wraps at 48 bits, interrupts' <<<"$output")" 7
    holds "$output" "the kernel's side sees 0 of"
    holds "$output" "overflows in ring 3: 1000 samples of 1000 due"
    holds "$output" "skid: 7 to 7 instructions"
    holds "$output" "top-down: 2.00 slots a turn retire"
    holds "$output" "samples hold only the loop's branch, up to 32 deep"
    [[ $output =~ "precise samples: "([0-9]+)" of "([0-9]+) ]]
    ((BASH_REMATCH[1] >= 99 && BASH_REMATCH[1] == BASH_REMATCH[2]))
    [[ $output =~ "energy: a package draws "(19|20)\. ]] # its 20 W, in steps of a millisecond
    holds "$output" "within 1% by 3 of 3 other clocks"
    same "$(baremeter report --format output)" "$output"
}

@test "selftest: it fails on a machine that only looks right at boot" {
    # The boot's trial waits for its interrupts, so it does not mind that they are late.
    run -1 --separate-stderr baremeter selftest --target emulator:amd-legacy,skid=30000
    holds "$output" "not ok 11 - overflows in ring 3: 250 samples of 1000 due"
    holds "$stderr" "checks of the self-test failed"

    local block
    block=$(sed -n '/For a bug report, copy from here/,/to here/p' <<<"$output")
    same "$(tail -n 2 <<<"$output" | head -n 1)" "# ---- to here ----"
    holds "$block" "emulated PMU 'amd-legacy' on CPU 0: slots 0xf,"
    holds "$block" "raw.cpuid.0x1.0="
    holds "$block" "# failed: overflows in ring 3: 250 samples of 1000 due"
    same "$(grep -c '^# failed' <<<"$block")" "$(grep -c '^not ok' <<<"$output")"
}

@test "selftest: without a PMU it fails with the reason, and still proves the timer" {
    run -1 --separate-stderr baremeter selftest --target emulator:intel-dead
    holds "$output" "not ok 1 - no PMU, so a timer stands in: the counters do not keep what is written"
    holds "$output" "ok 2 - timer: 100 samples"
    run -2 --separate-stderr baremeter selftest --target emulator --cpu 1
    holds "$stderr" "there is no CPU 1"
}
