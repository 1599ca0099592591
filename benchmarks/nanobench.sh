#!/usr/bin/env bash
# nanobench.sh TOOL...: times one snippet from command to answer on the emulator, and 1,000 different
# ones in a job file. Several builds of the tool take turns, so that all meet the same load.
set -euo pipefail
export LC_ALL=C
mapfile -t tools < <(realpath "$@")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
seq -f "nanobench -asm 'add rax, %g; imul rbx, rax' -fixed_counters" 1000 >snippets.jobs

# timed LABEL ANSWERS COMMAND...
timed() {
    local start=$EPOCHREALTIME
    "${@:3}" >answer 2>errors
    printf '%s\t%s\t%s\n' "$1" "$start" "$EPOCHREALTIME"
    [[ $(grep -cx 'Instructions retired: 2.00' answer) == "$2" ]]
}

snippet=(-asm 'add rax, rbx; add rbx, rax' -fixed_counters)
{
    for round in {1..30}; do
        for tool in "${tools[@]}"; do
            timed "one snippet, $tool" 1 "$tool" nanobench --target emulator "${snippet[@]}"
        done
        timed "one snippet, the first after a build" 1 \
            "${tools[0]}" nanobench --target "emulator:intel,translations=new$round" "${snippet[@]}"
        rm "new$round"
    done
    for tool in "${tools[@]}"; do
        timed "1,000 snippets, $tool" 1000 "$tool" run --target emulator snippets.jobs
    done
} | awk -F'\t' '{ print $1 "\t" $3 - $2 }' | sort -t$'\t' -k1,1 -k2n | awk -F'\t' '
    function show() { if (n) printf "%8.3f s least, %8.3f s median: %s\n", all[1], all[int((n + 1) / 2)], label }
    $1 != label { show(); label = $1; n = 0 }
    { all[++n] = $2 }
    END { show() }'
