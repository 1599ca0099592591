#!/usr/bin/env bash
# cost_against_time.sh BUILD: how well the emulator's cost, and its count of instructions, rank a
# dozen programs by the time that they take on this machine.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=benchmarks/everyday_programs.bash
source "$(dirname "$0")/everyday_programs.bash"

for name in sqlite3 python3 xz gzip jq bzip2 zstd sort perl mawk sed md5sum; do
    command_of "$name"
    counts=$(counted emulator instructions:u,cost:u)
    least=$(for _ in {1..9}; do counted linux task-clock; done | sort -n | sed -n 1p)
    echo "$name $least $counts"
done >rows

sort -nk2 rows | awk '
    { name[NR] = $1; for (c = 2; c <= 4; c++) value[NR, c] = $c }
    function rank(row, c,   r, n) { for (r = 1; r <= NR; r++) n += value[r, c] <= value[row, c]; return n }
    END {
        printf "%-8s %8s %13s %4s %13s %4s\n", "", "CPU ms", "instructions", "rank", "cost", "rank"
        for (r = 1; r <= NR; r++)
            printf "%-8s %8.1f %13d %4d %13d %4d\n", name[r], value[r, 2], value[r, 3], rank(r, 3), value[r, 4], rank(r, 4)
        for (c = 3; c <= 4; c++) {
            squares = low = high = 0
            for (r = 1; r <= NR; r++) {
                squares += (rank(r, c) - r) ^ 2
                each = value[r, 2] * 1e6 / value[r, c]
                if (!low || each < low) low = each
                if (each > high) high = each
            }
            printf "%s: Spearman %.2f; %.3f to %.3f ns each, a spread of %.1fx\n", c == 3 ? "instructions" : "cost",
                1 - 6 * squares / (NR ^ 3 - NR), low, high, high / low
        }
    }'
