#!/usr/bin/env bash
# against_perf.sh BUILD PART...: the same programs under Linux perf and under baremeter, on the same
# emulated PMU. docs/performance.md has the method.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
shift
linux=$root/tests/conformance/linux.sh
export PATH=$build:$PATH TIMEOUT=1800

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$build"/benchmarks/{gaps,regions} "$build/conformance/loop" "$build/x86_64/examples/compress" \
    "$(x86_64-linux-gnu-gcc -print-file-name=libc.a)" .
MILLIONS=400 PERIOD=20011 EXAMPLE_PERIOD=40000
declare -p MILLIONS PERIOD EXAMPLE_PERIOD | cut -d' ' -f3 >settings

ours() {
    baremeter "$1" --target "emulator:$part" "${@:2}" 2>errors || { cat errors >&2 && false; }
}

logged() { grep -a '^{"seq"' baremeter.log | jq "select(.type == \"$1\") | $2"; }

sample() {
    local key=$1 gaps
    gaps=$(ours record -c $PERIOD "${@:2}" ./gaps $MILLIONS)
    echo "$key ${gaps% *}"
    echo "$key-all $((${gaps#* } / $(logged sampled .taken | jq -s add)))"
}

under_baremeter() {
    sample plain -e instructions:u
    sample stacks -e instructions:u -g
    sample kernel -e instructions
    sample several -e instructions:u,cycles:u
    ours exec ./regions baremeter | awk '{ print "empty", $1; print "region-spread", $2 }'
    ours stat -r 50 -e instructions ./loop
    echo "program-spread $(logged result '.values[] | select(.name == "instructions").runs | max - min')"
    ours record -c $EXAMPLE_PERIOD --file libc.a ./compress libc.a >/dev/null
    echo "bytes $(jq -n "$(wc -c <baremeter.log) / $(logged sampled .taken)")"
}

# The median of the accesses between two interrupts in the trace, without the x2APIC's and the timer's.
accesses() {
    awk -v wanted="$2" '$2 == "pmi" { print n + 0; n = 0 }
        $2 ~ wanted && $3 !~ /^0x(8..|6e0)$/ { n++ }' trace |
        sort -n | awk -v key="$1" '{ all[NR] = $1 } END { print key, all[int((NR + 1) / 2)] }'
}

traced() {
    accesses msrs msr
    accesses rdpmcs rdpmc
}

# seconds RUNS COMMAND...: the least wall-clock time.
seconds() {
    local start
    for _ in $(seq "$1"); do
        start=$EPOCHREALTIME
        "${@:2}" >/dev/null
        echo "$start $EPOCHREALTIME"
    done | awk '{ t = $2 - $1; if (NR == 1 || t < least) least = t } END { print "seconds", least }'
}

show() {
    printf '\n%-54s %10s %10s %8s\n' "emulator:$part (emulated PMU)" perf baremeter ratio
    while read -r key label; do
        awk -v key="$key" -v label="$label" '$1 == key { value[FILENAME] = $2 } END {
            p = value["theirs"]; b = value["mine"]
            printf "%-54s %10.*f %10.*f %8s\n", label, p % 1 ? 2 : 0, p, b % 1 ? 2 : 0, b,
                b ? sprintf("%.1f", p / b) : "-" }' theirs mine
    done <<'END'
plain Instructions per sample of ring 3
stacks The same with -g
kernel Instructions per sample of both rings
several-all Instructions per sample of two events, in all
msrs PMU MSR accesses per sample of ring 3
rdpmcs RDPMCs per sample
empty Instructions in an empty region
region-spread Spread of 50 user + kernel counts of a region
program-spread Spread of 50 user + kernel counts of a program
bytes Bytes per sample of the zlib example
seconds Seconds from the command to a profile (timer)
first-seconds The same, the first time after a build
END
}

first_profile=(record -e instructions:u -c "$PERIOD" ./loop)

# With none of the emulator's translations kept.
afresh() {
    rm -f translations
    part=$part,translations=translations ours "${first_profile[@]}"
}

echo "perf ${first_profile[*]} && perf report --stdio" >first.sh
"$root/tests/conformance/fetch.sh" >/dev/null

for part; do
    echo "Measuring $part under Linux" >&2
    {
        "$linux" "$part" "$root/benchmarks/under_linux.sh" settings gaps regions loop compress libc.a
        "$linux" "$part,trace=trace" first.sh loop >/dev/null
        traced
        # Linux boots faster in real time than when it counts instructions.
        ICOUNT=0 seconds 3 "$linux" "$part" first.sh loop | sed 'p; s/^/first-/'
    } >theirs
    echo "Measuring $part under baremeter" >&2
    {
        under_baremeter
        part=$part,trace=trace ours "${first_profile[@]}"
        traced
        seconds 10 ours "${first_profile[@]}"
        seconds 5 afresh | sed 's/^/first-/'
    } >mine
    show
done
