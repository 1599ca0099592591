#!/usr/bin/env bash
# real_programs.sh BUILD PART: what sampling costs the installed sqlite3, python3 and xz, under
# Linux perf and under baremeter, and whether the stacks are right. docs/performance.md has the method.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
part=$2
export PATH=$build:$PATH TIMEOUT=1800 MEMORY=1024
JUDGED=${JUDGED:-100}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$root"/benchmarks/real/* "$build"/benchmarks/{window.so,clock,gaps} .
head -c 400000 /usr/bin/sqlite3 /usr/bin/python3 | tail -c 600000 >input
# shellcheck source=benchmarks/real/settings.sh
. ./settings.sh

under_linux() {
    local programs=(/usr/bin/{sqlite3,python3,xz}) library
    library=$(/usr/bin/python3 -c 'import os; print(os.path.dirname(os.__file__))')
    ldd "${programs[@]}" | awk '$2 == "=>" { print $3 }' | sort -u |
        tar -chf root.tar -P --transform 's|^/||' -T - "${programs[@]}" "$library"/{os.py,encodings}
    "$root/tests/conformance/linux.sh" "$part" under_linux.sh settings.sh root.tar window.so work.* input
}

logged() { grep -a '^{"seq"' baremeter.log | jq "select(.job == $1 and .type == \"$2\") | $3"; }

ours() { baremeter "$1" --target "emulator:$part" "${@:2}" 2>errors || { cat errors >&2 && false; }; }

# A task's clock stands still while it is parked. So this adds, for each sample, the monitor's looks.
looks() {
    local gaps
    gaps=$(ours record -e instructions:u -c $PERIOD ./gaps 500)
    echo $((${gaps#* } / $(logged 1 sampled .taken) - ${gaps% *} + 1))
}

# Prints the lines that under_linux.sh does, each with the time of loading, and some of KEY VALUE.
under_baremeter() {
    local task="--env LD_PRELOAD=./window.so --env PYTHONHASHSEED=0 ${!name}"
    local record="record -e instructions:u -c $PERIOD" idle="record -e instructions:u -c $IDLE"
    local seen clocks loading job mode index samples
    printf '%s\n' "exec $task" "exec ./clock" {"$idle","$record"}" $task" {"$idle","$record"}" -g $task" \
        "exec ./clock" | ours run - >output
    mapfile -t seen < <(sed -n 's/^window //p' errors)
    mapfile -t clocks < <(grep -aoE 'clock [0-9]+$' output | cut -d' ' -f2)
    mapfile -t loading < <(printf "%s /usr/bin/$name --version\n" exec "$record" "$record -g" |
        "$root/tests/stacks/loading.sh" "$part")
    echo "$name alone 0 0 ${seen[0]} ${loading[0]}"
    for job in 4:flat:1 6:stacks:2; do
        IFS=: read -r job mode index <<<"$job"
        echo "$name idle-$mode 0 0 ${seen[job - 3]}"
        samples=$(logged "$job" sampled .taken)
        echo "$name $mode $samples $(logged "$job" samples 'tojson | length + 2' | jq -s add)" \
            "${seen[job - 2]} ${loading[index]}"
    done
    echo "$name drained $(((clocks[1] - ${seen[4]##* } - (clocks[0] - ${seen[0]##* })) / samples))"
    baremeter report --job 6 --format json 2>/dev/null |
        jq -r --arg name "$name" '.jobs[0].profiles[0] | "\($name) whole \(100 - 100 * .cut_stacks / .samples)"'
    # shellcheck disable=SC2086 # the command is words
    ((JUDGED == 0)) || "$root/tests/stacks/judge.sh" "$JUDGED" --target "emulator:$part" ${!name} |
        awk -v name="$name" '$1 == "judged" { print name, "wrong", $6, $2; next } { print >"/dev/stderr" }'
}

echo "Measuring under Linux" >&2
under_linux >theirs
for name in $PROGRAMS; do
    echo "Measuring $name under baremeter" >&2
    under_baremeter
done >mine
looks=$(looks)

for name in $PROGRAMS; do
    awk -v name="$name" -v part="$part" -v looks="$looks" '
        $1 == name { for (i = 3; i <= NF; i++) cell[FILENAME, $2, i] = $i }
        function added(who, mode, column,    control) {
            control = column == 6 || column == 7 ? "idle-" mode : "alone"
            return (cell[who, mode, column] - cell[who, control, column]) / cell[who, mode, 3] + \
                (who == "mine" && column == 5 ? looks + added(who, mode, 9) : 0)
        }
        function row(label, theirs, mine, digits) {
            printf "%-52s %9.*f %9.*f %7s\n", label, digits, theirs, digits, mine,
                (mine > 0 && theirs > 0 ? sprintf("%.1f", theirs / mine) : "-")
        }
        function both(label, mode, column, digits) {
            row(label, added("theirs", mode, column), added("mine", mode, column), digits)
        }
        function bytes(who, mode) { return cell[who, mode, 4] / cell[who, mode, 3] }
        END {
            printf "\n%-52s %9s %9s %7s\n", name ", a sample (emulator:" part ")", "perf", "baremeter", "ratio"
            both("Instructions", "flat", 5, 0)
            both("L1 misses (simulated)", "flat", 6, 2)
            both("Last-level misses (simulated)", "flat", 7, 4)
            both("Instructions with -g", "stacks", 5, 0)
            both("L1 misses with -g (simulated)", "stacks", 6, 2)
            both("Last-level misses with -g (simulated)", "stacks", 7, 4)
            row("Instructions with draining, against dwarf", added("theirs", "dwarf", 5),
                added("mine", "stacks", 5) + cell["mine", "drained", 3], 0)
            row("Bytes", bytes("theirs", "flat"), bytes("mine", "flat"), 2)
            row("Bytes with -g, against dwarf", bytes("theirs", "dwarf"), bytes("mine", "stacks"), 2)
            printf "%d samples; %.2f%% of stacks whole; %d of %d unlike gdb'"'"'s\n",
                cell["mine", "stacks", 3], cell["mine", "whole", 3], cell["mine", "wrong", 3], cell["mine", "wrong", 4]
        }' theirs mine
done
