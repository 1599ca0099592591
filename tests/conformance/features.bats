#!/usr/bin/env bats
# Debian's Linux drives the model's top-down register, energy counters, branch records, PEBS and
# IBS. Its perf must see in tests/programs/mixed_loop.S what we see. That proves layouts and
# sequences, and nothing of a real core's timing.
# shellcheck disable=SC2016 # awk and jq have variables

load ../helpers

# both PART DRIVER: leaves Linux's findings in `linux`, and makes PART, with skid, our target.
both() {
    part=$1,skid
    x86_64-linux-gnu-gcc -g -nostdlib -static "$ROOT/tests/programs/mixed_loop.S" -o mixed_loop
    "$ROOT/tests/conformance/linux.sh" "$part" "$ROOT/tests/conformance/features.sh" mixed_loop \
        "$("$ROOT/tests/conformance/fetch.sh")"/rapl.ko* >linux
    holds "$(found driver)" "$2"
    same "$(grep '^warning:' linux)" ""
}

found() {
    sed -n "s/^$1 //p" linux
}

# ours FILTER ARGUMENT...: jq's FILTER on the profile of that `record`.
ours() {
    baremeter record --target "emulator:$part" "${@:2}" ./mixed_loop 2>/dev/null
    baremeter report --format json | jq -r ".jobs[0].profiles[0] | $1" | sort | xargs
}

# Each branch, with how many of two are mispredicted; and how many a sample holds.
agree_on_branches() {
    local wanted="back>turn:0 coin>count:1 leaf>near_load:0 turn>leaf:0 x$1"
    same "$(found branches | sed 's/+0x0//g' | awk '{ depth = NF
            for (i = 1; i <= NF; i++) { split($i, f, "/"); n[f[1] ">" f[2]]++; m[f[1] ">" f[2]] += f[3] == "M" } }
        END { for (b in n) printf "%s:%.0f\n", b, 2 * m[b] / n[b]; print "x" depth }' | sort | xargs)" "$wanted"
    same "$(ours '"x\((.details.branches | map(.taken) | add) / .samples)", (.details.branches[] |
        "\(.from.place)>\(.to.place):\(2 * .mispredicted / .taken | round)")' -b -e instructions:u -c 20011)" "$wanted"
}

agree_on_precise_branches() {
    same "$(found precise | awk '{ print $2 }' | sort -u | xargs)" "back coin leaf turn"
    same "$(ours '.functions[].name' -e branches:upp -c 1008)" "back coin leaf turn"
}

# agree_on_loads LATENCIES: the commonest of each load, since Linux's own work may evict its line.
agree_on_loads() {
    same "$(found data | awk '$NF ~ /^(far_load|near_load|leaf)$/ { print $NF ":" $(NF - 2) }' |
        sort | uniq -c | sort -rn | awk '{ split($2, load, ":") } !seen[load[1]]++ { print $2 }' | sort | xargs)" "$1"
    same "$(found data | awk '$NF == "near_load" { print $1 }' | sort -u)" \
        "$(nm mixed_loop | sed -n 's/^0*\(.*\) b cell$/\1/p')"
    same "$(ours '.details.accesses[] | select(.code.module == "mixed_loop" and .access == "load") |
        "\(.code.place):\(.latency // 0 | round)"' -d -c 4002)" "$1"
}

# agree_on_watts EIGHTHS: the power of each domain that Linux finds, in eighths of the package's.
agree_on_watts() {
    local events
    same "$(found energy | awk -F, '{ printf "%.0f\n", $1 / $4 * 1e9 / 2.5 }' | xargs)" "$1"
    events=$(found energy | cut -d, -f3 | paste -sd,)
    baremeter stat --target "emulator:$part,watts=200000" -e "$events" "$(program split.c)" 8000 2>/dev/null
    same "$(records result '.values | .[-1].value as $ns | .[:-1][] | .value / $ns * 1e5 / 2.5 | round' | xargs)" "$1"
}

@test "conformance: Linux agrees on Skylake's LBR, PEBS and energy" {
    both intel 'PEBS fmt3+, Skylake events, 32-deep LBR'
    agree_on_branches 32
    agree_on_precise_branches
    agree_on_loads "far_load:204 leaf:4 near_load:4"
    agree_on_watts "4 1 8 16 2"
}

@test "conformance: Linux agrees on Sapphire Rapids' top-down, architectural LBR, adaptive PEBS and energy" {
    both intel-v5-golden 'Architectural LBR, PEBS fmt4+-baseline'
    agree_on_branches 32
    agree_on_precise_branches
    agree_on_loads "far_load:204 leaf:4 near_load:4"
    agree_on_watts "8 16 2"

    baremeter stat --target "emulator:$part" --td-level 1 ./mixed_loop 2>/dev/null
    # Linux's runs do not repeat exactly, so its middle one of three counts.
    found topdown
    same "$(paste <(found topdown | sort -n | sed -n 2p | tr ' ' '\n') \
        <(records result '.values[] | select(.unit == "percent").value') |
        awk 'NF == 2 && ($1 - $2) ^ 2 < 0.25 { n++ } END { print n }')" 4
}

@test "conformance: Linux agrees on Zen 4's branch records, IBS and energy" {
    both amd-v2 'AMD IBS detected'
    agree_on_branches 16
    agree_on_loads "far_load:200 leaf:0 near_load:0"
    agree_on_watts 8
}
