#!/usr/bin/env bats
# Programs that were linked with a release's libraries run on today's kernel and monitor.

load ../helpers

RELEASE=b2709f9
OLD=$BATS_FILE_TMPDIR

setup_file() {
    git -C "$ROOT" cat-file -e $RELEASE || skip "this checkout lacks the history"
    git -C "$ROOT" archive $RELEASE | tar -x -C "$OLD"
    # Its warnings are errors, and newer compilers have more of them.
    env -u BUILD make -s -C "$OLD" WARNINGS= build/x86_64/libbaremeter{,-bench}.a
}

# released EXAMPLE: builds that example as its user did.
released() {
    gcc -O2 -static -pthread -I"$OLD/include" "$OLD/examples/$1.c" \
        "$OLD"/build/x86_64/libbaremeter{-bench,}.a -lm -o "$1"
}

@test "a released library counts a region as today's does, and reads its own samples" {
    released counters
    run -0 --separate-stderr baremeter exec ./counters
    same "${lines[0]}" "$(baremeter exec "$OLD/examples/counters.c" | sed -n 1p)"
    holds "${lines[0]}" "instructions (source: emulated)"
    holds "$output" "sample at 0x40"
}

@test "a released harness runs its benchmarks" {
    released bench
    baremeter bench ./bench divide
    same "$(records result '.values[0] | "\(.name)=\(.value)"')" instructions=3
}
