#!/usr/bin/env bats
# record -g against gdb, stopped at the same instructions; and on AArch64.

load ../helpers
load ../reports
load ../stacks/helpers

# agrees_with_gdb RECORD_ARGUMENT...
agrees_with_gdb() {
    run -0 "$ROOT/tests/stacks/judge.sh" 60 "$@"
    echo "$output"
    [[ ${lines[-1]} =~ ^judged\ ([3-5].|60)\ cut\ [01]\ wrong\ 0$ ]]
}

@test "gdb finds the same stacks in a dynamic program without frame pointers" {
    x86_64-linux-gnu-gcc -O2 -pthread "$ROOT/tests/programs/hard_stacks.c" -o hard
    agrees_with_gdb --target emulator ./hard 50
}

@test "gdb finds the same stacks on AArch64" {
    # gdb takes the longest SVE vector for the one in use, and then refuses a signal's frame.
    agrees_with_gdb --qemu-args '-cpu cortex-a72' \
        "$(ARCH=aarch64 program hard_stacks.c -fomit-frame-pointer)" 50
}

@test "on AArch64, stacks are whole with signed return addresses, and on either path" {
    hard=$(ARCH=aarch64 program hard_stacks.c -mbranch-protection=standard)
    for records in 2 65536; do
        baremeter record -g -e instructions:u -c 2999 --endpoint $records "$hard" 100
        same "$(records sampled '.taken > 1000 and .taken == .overflows')" true
        same "$(profile '.cut_stacks <= 2')" true
        holds_hard_stacks hard_stacks
    done
}
