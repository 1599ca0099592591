#!/usr/bin/env bats
# The file in which the emulator keeps translated code between runs.

load helpers

# boot [OPTION...]: a run that samples and counts misses, with its store in this directory. Prints its results.
boot() {
    printf '%s\n' 'record -g -e instructions -c 5003 -n 300 builtin:spin' \
        "stat -e instructions,cache-misses $BUILD/conformance/loop" |
        baremeter run --target emulator:intel,translations=store "$@" - >/dev/null 2>&1
    grep -aE '"type":"(samples|sampled|result|exit)"' baremeter.log
}

translated() {
    grep -c '^IN:' blocks
}

@test "translations: a second run translates little, and gives the same results" {
    local first
    first=$(boot --qemu-args '-d in_asm -D blocks')
    holds "$first" '"taken":300'
    local before
    before=$(translated)
    same "$(boot --qemu-args '-d in_asm -D blocks')" "$first"
    ((before > 5000 && $(translated) < before / 5))
}

@test "translations: a damaged, cut, foreign or busy file costs only time" {
    local first size at
    first=$(boot)
    holds "$first" '"taken":300'
    size=$(wc -c <store)
    for at in {1..30}; do
        printf '\314%.0s' {1..8} | dd of=store bs=1 seek=$((at * 100003)) conv=notrunc status=none
    done
    same "$(boot)" "$first"
    truncate -s $((size / 2 + 7)) store
    same "$( (flock 9 && boot) 9<store)" "$first"
    same "$(wc -c <store)" $((size / 2 + 7))
    same "$(boot)" "$first"
    (($(wc -c <store) > size * 9 / 10))

    # Code for a CPU with AVX would fault, or run what this one lacks.
    boot --qemu-args '-cpu Nehalem -d in_asm -D blocks' >/dev/null
    (($(translated) > 5000))
    same "$(records end .status)" 0
}
