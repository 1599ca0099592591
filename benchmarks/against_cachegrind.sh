#!/usr/bin/env bash
# against_cachegrind.sh BUILD [PROGRAM...]: the emulator's counts and speed beside Cachegrind's, with
# the same caches. Fails if references or misses differ by over 2%. docs/emulator-models.md has more.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=benchmarks/everyday_programs.bash
source "$(dirname "$0")/everyday_programs.bash"
shift
(($#)) || set -- sqlite3 python3 xz gzip jq

cachegrind() {
    env -i PATH="$PATH" valgrind -q --tool=cachegrind --cachegrind-out-file=profile \
        --I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64 "$@" "${command[@]}" >/dev/null 2>&1
}

# seconds FILE COMMAND...: adds its CPU time to the file, children and start-up included.
seconds() {
    local TIMEFORMAT='%U %S'
    { time "${@:2}" >output 2>&3; } 3>&2 2>>"$1"
}

least() {
    awk '!least || $1 + $2 < least { least = $1 + $2 } END { printf "%s ", least }' "$1"
    rm "$1"
}

# Five general counters are more than the default part has.
EVENTS=instructions:u,L1-dcache-loads:u,L1-dcache-stores:u,L1-dcache-load-misses:u
EVENTS+=,L1-icache-load-misses:u,cost:u

for name; do
    command_of "$name"
    for ((run = 0; run < ${RUNS:-3}; run++)); do
        seconds theirs-plain cachegrind --cache-sim=no --branch-sim=no
        seconds ours-plain counted emulator instructions:u
        seconds theirs-full cachegrind --cache-sim=yes --branch-sim=yes
        seconds ours-full counted emulator:intel-v3 "$EVENTS"
    done
    {
        printf '%s ' "$name"
        for file in {theirs,ours}-plain {theirs,ours}-full; do least "$file"; done
        # The summary is Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw, and then the branches.
        awk '$1 == "summary:" { printf "%s %s %d %s ", $2, $5 + $8, $6 + $9, $3 }' profile
        awk '{ print $1, $2 + $3, $4, $5 }' output
    } >>rows
done

awk 'BEGIN { printf "%-8s %27s %27s\n", "", "instructions only", "all models"
             printf "%-8s", ""; for (i = 2; i--;) printf " %10s %8s %7s", "Cachegrind", "ours", "faster"
             print "" }
     { printf "%-8s", $1; for (i = 2; i < 6; i += 2) printf " %8.2f s %6.2f s %6.1fx", $i, $(i + 1), $i / $(i + 1)
       print "" }' rows
echo
awk 'BEGIN { printf "%-8s %20s %20s %20s %20s\n", "", "instructions", "data references", "L1d misses", "L1i misses" }
     { printf "%-8s", $1
       for (i = 6; i < 10; i++) {
           off = 100 * ($(i + 4) / $i - 1)
           printf " %11d %+7.2f%%", $(i + 4), off
           if ((i == 7 || i == 8) && off * off > 4) failed = 1
       }
       print "" }
     END { print "Each count is ours, and how far it is from that of Cachegrind."; exit failed }' rows
