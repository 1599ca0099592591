#!/usr/bin/env bash
# large_report.sh BUILD: the CPU time and memory of a report of ten million samples with stacks,
# beside perf's report of the same samples. It needs 4 GiB of disk for perf.data.
set -euo pipefail

build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Compiling the standard library gives deep stacks, of which few repeat.
cat >work.py <<'END'
import glob, os
for path in sorted(glob.glob(os.path.dirname(os.__file__) + "/*.py")):
    compile(open(path, "rb").read(), path, "exec")
END
"$build/baremeter" record --target emulator --memory 2G -g -e cycles:u -c 1000 -n 1000000 \
    -o once.log /usr/bin/python3 work.py >/dev/null 2>errors || { cat errors >&2 && false; }
"$build/benchmarks/repeat_samples" 10 <once.log >large.log

# measure LABEL OUTPUT COMMAND...: it stops the command after LIMIT seconds.
measure() {
    local status=0
    command time -q -o cost -f '%U %S %M' timeout -s KILL --foreground "${LIMIT:-120}" "${@:3}" \
        >"$2" 2>errors || status=$?
    ((status == 0 || status == 137)) || { cat errors >&2 && false; }
    awk -v label="$1" -v status=$status \
        '{ printf "%-36s %8.1f %8.0f%s\n", label, $1 + $2, $3 / 1024, status ? "  stopped" : "" }' cost
}

printf '%-36s %8s %8s\n' command "CPU s" MiB
measure "baremeter report" table "$build/baremeter" report large.log
for format in html perf-data; do
    measure "baremeter report --format $format" "$format" "$build/baremeter" report -f "$format" large.log
done
measure "perf report, without totals" theirs perf report --stdio -g none --no-children -i perf-data
measure "perf report" /dev/null perf report --stdio -g none -i perf-data
grep -h ' samples of .* one every\|^# Samples' table theirs
"$build/baremeter" report -f folded once.log 2>/dev/null |
    awk -F';' '{ n = $NF; sub(/.* /, "", n); all += n; frames += n * (NF - 1) }
        END { printf "%d distinct stacks of functions, %.0f deep on average\n", NR, frames / all }'
