#!/usr/bin/env bats
# The file in which the emulator keeps translated code between runs.

load helpers

# boot [PART]: a run that samples and counts misses, with its store in this directory. Prints its results.
boot() {
    printf '%s\n' 'record -g -e instructions -c 5003 -n 300 builtin:spin' \
        "stat -e instructions,cache-misses $BUILD/conformance/loop" |
        baremeter run --target "emulator:${1:-intel},translations=store" "${@:2}" - >/dev/null 2>&1
    grep -aE '"type":"(samples|sampled|result|exit)"' baremeter.log
}

translated() {
    grep -c '^IN:' blocks
}

@test "translations: a second run translates little, and gives the same results" {
    local first
    first=$(boot intel --qemu-args '-d in_asm -D blocks')
    holds "$first" '"taken":300'
    local before
    before=$(translated)
    same "$(boot intel --qemu-args '-d in_asm -D blocks')" "$first"
    ((before > 5000 && $(translated) < before / 5))
}

@test "translations: a damaged, cut, foreign or busy file costs only time" {
    local first size
    first=$(boot)
    holds "$first" '"taken":300'
    size=$(wc -c <store)
    head -c 5000 /dev/zero | tr '\0' '\314' | dd of=store bs=1K seek=3000 conv=notrunc status=none
    same "$(boot)" "$first"
    truncate -s $((size / 2 + 7)) store
    same "$(flock store bash -c "$(declare -f boot); BUILD=${BUILD@Q} boot")" "$first"
    same "$(wc -c <store)" $((size / 2 + 7))
    same "$(boot)" "$first"
    (($(wc -c <store) > size * 9 / 10))

    # Code for a CPU with AVX would fault, or run what this one lacks.
    boot amd --qemu-args '-cpu Nehalem -d in_asm -D blocks' >/dev/null
    (($(translated) > 5000))
    same "$(records end .status)" 0
}
