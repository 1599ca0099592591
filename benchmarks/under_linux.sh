#!/bin/busybox sh
# shellcheck shell=dash
# Linux's half of against_perf.sh. Prints lines of KEY VALUE.
set -e
# shellcheck source=/dev/null
. ./settings

# Or Linux would throttle at this rate.
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
# perf's output goes to memory, which is its cheapest case.
record() { perf record -q -B -N --no-bpf-event -o /tmp/perf.data "$@"; }
samples() { perf report -i /tmp/perf.data --stats 2>/dev/null | awk '/SAMPLE events/ { print $3; exit }'; }

# Timer ticks are no cost of sampling.
ticks=$(./gaps "$MILLIONS" | cut -d' ' -f2)
sample() {
    local key=$1 gaps
    shift
    gaps=$(record -c "$PERIOD" "$@" ./gaps "$MILLIONS")
    echo "$key ${gaps% *}"
    echo "$key-all $(((${gaps#* } - ticks) / $(samples)))"
}
sample plain -e instructions:u
sample stacks -e instructions:u -g
sample kernel -e instructions
sample several -e instructions:u,cycles:u

./regions perf | awk '{ print "empty", $1; print "region-spread", $2 }'
for _ in $(seq 50); do perf stat -x, -e instructions ./loop 2>&1; done |
    cut -d, -f1 | sort -n | awk 'NR == 1 { least = $1 } END { print "program-spread", $1 - least }'

record -c "$EXAMPLE_PERIOD" ./compress libc.a >/dev/null
echo "bytes $(awk "BEGIN { print $(wc -c </tmp/perf.data) / $(samples) }")"
