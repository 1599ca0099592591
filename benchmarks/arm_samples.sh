#!/usr/bin/env bash
# arm_samples.sh BUILD: the instructions that a sample takes on AArch64, under QEMU's -icount.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
log=$(mktemp)
trap 'rm -f "$log" "$log.old"' EXIT

program="$root/tests/programs/call_tree.c 2000"
{
    echo "exec $program"
    printf "record -c 20011 %s $program\n" '-e instructions:u' '-e instructions' \
        '-e instructions:u,cycles:u' '-e instructions:u -g'
} | "$build/baremeter" run --arch aarch64 -o "$log" - >/dev/null 2>&1

printf '\nInstructions per sample on AArch64 (emulated PMU)\n'
grep -a '^{"seq"' "$log" | jq -rs 'map(select(.job)) | group_by(.job) |
    map({ns: map(.ns // empty) | last, samples: map(.taken // empty) | add, line: .[0].line}) |
    .[0].ns as $alone | .[1:][] |
    "\((.ns - $alone) / .samples | round)\t\(.line | capture("(?<events>-e \\S+( -g)?)").events)"'
