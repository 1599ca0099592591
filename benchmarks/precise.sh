#!/usr/bin/env bash
# precise.sh BUILD: the instructions that each kind of sample takes from a program, under Linux perf
# and under baremeter, on the same emulated PMU. docs/precise.md has the method.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$build/benchmarks/gaps" .

MILLIONS=40 PERIOD=20016

# compare PART OPTIONS...
compare() {
    local part=$1 options gaps samples
    shift
    {
        echo 'echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent'
        echo "idle=\$(./gaps $MILLIONS | cut -d' ' -f2)"
        for options; do
            echo "all=\$(perf record -q -o /tmp/data -c $PERIOD $options ./gaps $MILLIONS | cut -d' ' -f2)"
            echo "echo \$(((all - idle) / \$(perf script -G -i /tmp/data -F tid | wc -l)))"
        done
    } >script
    "$root/tests/conformance/linux.sh" "$part" script gaps >theirs
    for options; do
        # shellcheck disable=SC2086 # several words
        gaps=$("$build/baremeter" record --target "emulator:$part" -c $PERIOD $options ./gaps $MILLIONS 2>/dev/null)
        samples=$(grep -a '^{"seq"' baremeter.log | jq 'select(.type == "sampled").taken')
        read -r perf <&3
        echo "| \`$part\` | \`$options\` | $perf | $((${gaps#* } / samples)) |"
    done 3<theirs
}

echo "| Part | Options | perf | baremeter |"
echo "|---|---|--:|--:|"
compare intel-v5 "-e instructions:u" "-e instructions:upp" "-e instructions:uppp" "-e instructions:u -b"
