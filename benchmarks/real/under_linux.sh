#!/bin/busybox sh
# shellcheck shell=dash
# Linux's half of real_programs.sh. Prints lines of PROGRAM MODE SAMPLES BYTES NS L1 LAST TSC.
set -e
# shellcheck source=benchmarks/real/settings.sh
. ./settings.sh
tar -C / -xf root.tar
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
echo 0 >/proc/sys/kernel/randomize_va_space

# window WORD...: runs $command after those words.
window() {
    # shellcheck disable=SC2086 # the command is words
    "$@" env LD_PRELOAD=./window.so PYTHONHASHSEED=0 $command 2>&1 >/dev/null | sed -n 's/^window //p'
}

sample() {
    local mode=$1 period=$2 seen samples
    shift 2
    seen=$(window perf record -q -B -N --no-bpf-event -o /tmp/perf.data -e instructions:u -c "$period" "$@")
    samples=$(perf report -i /tmp/perf.data --stats 2>/dev/null | awk '/SAMPLE events/ { print $3; exit }')
    echo "$name $mode ${samples:-0} $(wc -c </tmp/perf.data) $seen"
    rm /tmp/perf.data
}

command=
for name in $PROGRAMS; do
    eval "command=\$$name"
    echo "$name alone 0 0 $(window)"
    sample idle-flat $IDLE
    sample flat $PERIOD
    sample idle-stacks $IDLE -g
    sample stacks $PERIOD -g
    sample dwarf $PERIOD --call-graph dwarf
done
