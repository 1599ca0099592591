#!/usr/bin/env bats
# Debian's perf and BOLT read our branch records and data addresses. The figures follow from the
# listing in tests/programs/mixed_loop.S.

load ../helpers

# recorded OPTION... PROGRAM: leaves perf.data.
recorded() {
    baremeter record --target emulator "$@" >output 2>errors
    baremeter report --format perf-data >perf.data
}

mixed_loop() {
    x86_64-linux-gnu-gcc -nostdlib -static "$ROOT/tests/programs/mixed_loop.S" -o loop
}

@test "perf script and perf report show the branches, and which was mispredicted" {
    mixed_loop
    recorded -b -e instructions:u -c 5000 ./loop
    perf script -i perf.data -F brstacksym | tr -s ' ' '\n' | grep / | cut -d/ -f1-3 | sort | uniq -c >branches
    same "$(awk '$1 > 100 { print $2 }' branches | xargs)" \
        "back+0x0/turn+0x0/P coin+0x0/count+0x0/M coin+0x0/count+0x0/P leaf+0x0/near_load+0x0/P turn+0x0/leaf+0x0/P"
    perf report -i perf.data --stdio -q --sort symbol_from,symbol_to | grep -qE '1[34]\.[0-9]+% +\[\.\] coin +\[\.\] count'
}

@test "perf script and perf mem report show addresses, levels and latencies" {
    mixed_loop
    recorded -d -e mem-loads:u -c 1000 ./loop
    same "$(perf script -i perf.data -F ip,sym,weight | awk '{ print $3, $1 }' | sort -u | xargs)" \
        "far_load 204 leaf 4 near_load 4"
    same "$(perf script -i perf.data -F ip,sym,addr | awk '$NF == "near_load" { print $1 }' | sort -u)" \
        "$(nm loop | sed -n 's/^0*\(.*\) b cell$/\1/p')"
    perf mem report -i perf.data --stdio -q --sort mem,sym | grep -E 'RAM.* hit +\[\.\] far_load'
}

@test "perf2bolt takes the branches, and BOLT straightens the program's hot path with them" {
    local bolt=/usr/lib/llvm-19/bin
    x86_64-linux-gnu-gcc -O1 -fno-reorder-blocks -Wl,--emit-relocs "$ROOT/tests/programs/misplaced.c" -o before
    recorded -j any,u -e cycles:u -c 5000 ./before
    run -0 "$bolt/perf2bolt" -p perf.data -o profile.fdata ./before
    holds "$output" "traces mismatching disassembled function contents: 0 "
    "$bolt/llvm-bolt" ./before -o after -data profile.fdata -reorder-blocks=ext-tsp

    # A turn took two branches, and only the loop's own is needed.
    hot_branches() {
        baremeter report --format json | jq '.jobs[0].profiles[0].details.branches |
            .[0].taken as $most | map(select(.taken > $most / 2)) | length'
    }
    same "$(hot_branches)" 2
    recorded -j any,u -e cycles:u -c 5000 ./after
    same "$(hot_branches) $(./after)" "1 $(./before)"
}
