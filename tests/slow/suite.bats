#!/usr/bin/env bats
# The built-in suite on the emulator, and what other tools make of its results.

load ../bench_helpers

# The instructions of one operation, as user/suite/x86_64/ shows them. It is 1 where none is named.
SOURCE_SHOWS='{"insn/div/latency": 3, "sys/cpuid": 2}'
IN_ASSEMBLY='^(insn/|sys/([lsm]fence|pause|rdtsc|wbinvd|cpuid|rdmsr|page-table)$)'

@test "suite: every benchmark runs, and those in assembly retire what their source shows" {
    baremeter bench --target emulator --list
    records benchmark .name >listed
    baremeter bench --target emulator
    same "$(records result 'select(.level_of | not).name' | uniq)" "$(cat listed)"
    # The emulator has no AVX-512, and this machine one CPU.
    same "$(records result 'select(.values[0].value == null).name' | grep -v 512/ | xargs)" \
        "smp/latency smp/ipi"
    records result "select((.name | test(\"$IN_ASSEMBLY\")) and (.skipped | not)) | .name as \$name |
        \"\(.name) \((.values[0].runs | unique) == [${SOURCE_SHOWS}[\$name] // 1])\"" >exact
    same "$(grep -v ' true$' exact)" ""
    (($(wc -l <exact) >= 60))
    # A chase is one load an operation, and a forwarded store two.
    holds "$(figures instructions)" "mem/forward=2 mem/forward-fail=2 mem/split-load/0=1"
    holds "$(figures instructions)" "mem/latency/4096=1 mem/latency/8192=1"
}

@test "suite: the skid is the one that the model was given, and a sample costs something" {
    local part
    for part in intel amd; do
        baremeter bench --target emulator:$part,skid=37 'sys/pmi-*'
        same "$(figures skid)" sys/pmi-skid=37
        same "$(records result 'select(.name == "sys/pmi-cost").values[1].value > 10')" true
    done
}

@test "suite: smp/ runs on every pair and number of CPUs, and the report has its heat map" {
    run -0 baremeter bench --target emulator --cpus 3 -r 3 -n 2 smp
    same "$(records result 'select(.values[0].value == null).name')" ""
    same "$(records result 'select(.axis == "peer") | "\(.cpu)-\(.parameter)"' | xargs)" \
        "0-1 0-2 1-2 0-1 0-2 1-2"
    holds "$(figures instructions)" "smp/atomic/1=1 smp/atomic/2=1 smp/atomic/3=1"
    # Two maps, each with both halves.
    same "$(baremeter report --format html | grep -c '<rect.*<title>CPUs [0-2]-[0-2]: ')" 12
}

# Three CPUs at most, since smp/ takes every pair, and spins on all at once.
@test "suite: what needs no ring 0 runs on Linux" {
    local cpus
    cpus=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status | tr , '\n' |
        while IFS=- read -r first last; do seq "$first" "${last:-$first}"; done | sed -n 1,3p | paste -sd,)
    taskset -c "$cpus" baremeter bench --target linux --passes 1 -r 1 -n 2 'insn/*' 'sys/*' \
        'mem/forward*' 'branch/*' smp
    same "$(records result 'select(.failed).name')" ""
    same "$(records result 'select(.skipped and (.name | startswith("sys/"))).name' | xargs)" \
        "sys/interrupt sys/pmi-cost sys/wbinvd sys/rdmsr sys/page-table sys/pmi-skid"
}

@test "bench: a buffer may have 1 GiB pages" {
    baremeter bench --target emulator --memory 2200M "$(benchmarks)" pages --sweep 1G
    same "$(figures instructions)" pages/1073741824=1
}

@test "bench: a run of more than 2^32 events on a 32-bit counter gives the true count" {
    baremeter bench --target emulator:intel,width=32 "$(benchmarks)" good/long -r 1 -n 2200000
    # The kernel's timer, which keeps the 64-bit total, adds a few of its own.
    same "$(figures instructions 'value | round')" good/long=2000
}

@test "bench: on a Linux with a PMU, perf events give exact counts" {
    # The tool needs shared libraries, which this guest lacks, so its monitor is started by hand.
    cat >script <<'END'
./monitor.elf 'text=off bench -e branches --passes 2 -r 3 insn/imul/latency insn/div/latency'
END
    "$ROOT/tests/conformance/linux.sh" intel script "$BUILD/x86_64/monitor.elf" >baremeter.log
    same "$(records result '.values[0] | [.name, .source, .estimated] | @csv' | uniq)" '"cycles","linux",'
    same "$(figures instructions)" "insn/imul/latency=1 insn/div/latency=3"
    same "$(figures branches)" "insn/imul/latency=0 insn/div/latency=0"
}

@test "gbench: Google Benchmark's compare.py sees the one more instruction in ten" {
    baremeter bench --target emulator -r 9 "$(benchmarks)" good/ten sweep
    baremeter report --format gbench >old.json
    baremeter bench --target emulator -r 9 "$(benchmarks -DEXTRA=1)" good/ten sweep
    baremeter report --format gbench >new.json
    run -0 /usr/bin/python3 -B /usr/share/benchmark/compare.py --no-color benchmarks old.json new.json
    [[ $output =~ good/ten_median\ +\+0.1000\ +\+0.1000\ +10\ +11 ]]
    [[ $output =~ sweep/100_median\ +\+0.0000 ]]
    holds "$output" "U Test, Repetitions: 9 vs 9"
}
