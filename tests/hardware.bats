#!/usr/bin/env bats
# The x86 drivers against mistakes that pass on a lenient emulator and fail on silicon. The numbers
# are those of the table in docs/hardware.md. Registers and bits are from Intel's SDM and AMD's
# APM; the counts follow from the listing in tests/conformance/loop.S.
# shellcheck disable=SC2154 # `run` sets stderr

load helpers

LOOP=$BUILD/conformance/loop
INSTRUCTIONS=2000008

# boot STATUS PART JOBS [OPTION...]: leaves baremeter.log, and the model's accesses in `trace`.
boot() {
    echo "$3" >jobs.txt
    rm -f baremeter.log
    run "-$1" --separate-stderr baremeter run --target "emulator:$2,trace=trace" "${@:4}" jobs.txt
}

# counts: the events of each `stat`, a job a line.
counts() {
    records result '[.values[] | select(.unit == "events" or .unsupported) | .value] | join(" ")'
}

pmu() {
    records log ".cpus[].pmu | $1 | tostring"
}

notes() {
    records note .text
}

# written MSR [CPU]: the values written to it, in order.
written() {
    awk -v msr="$1" -v cpu="${2:-0}" '$1 == cpu && $2 == "wrmsr" && $3 == msr { print $4 }' trace
}

# written_bits MSR MASK: the distinct values that those bits were given.
written_bits() {
    written "$1" | while read -r value; do printf '0x%x\n' $((value & $2)); done | sort -u | xargs
}

never() {
    run -1 grep -E "$1" trace
}

# Samples the loop 10,000 times in ring 3, then 1,000 times with the kernel counted too, so that
# both forms of the shortcut run; the trial at boot takes the long path.
# Each period must give its sample.
samples_all() {
    boot 0 "$1" "record -e instructions:u -c 200 --no-jitter $LOOP
                 record -e instructions -c 2000 --no-jitter $LOOP" "${@:2}"
    same "$(records log .source)" emulated
    same "$(records sampled 'select(.job == 1).taken')" $((INSTRUCTIONS / 200))
    same "$(records sampled '.taken == (.total / (if .job == 1 then 200 else 2000 end) | floor)')" \
        $'true\ntrue'
}

@test "hardware 1: an absent MSR is probed with #GP caught, and a reserved bit is never written" {
    boot 1 intel-v1 "stat -e instructions:u $LOOP; stat -e r2000c0:u $LOOP"
    same "$(counts | head -n 1)" $INSTRUCTIONS
    grep -qx '0 rdmsr 0x34 0x0 #GP' trace
    never 'wrmsr .*#GP| 0x38[d-f] | 0x390 | 0x345 '
    boot 1 intel,kvm "stat -e cpu/event=0xb7,umask=1,offcore_rsp=0x10001/ $LOOP"
    holds "$(notes; records result '.values[].unsupported')" 0x1a6
    never 'wrmsr .*#GP'
}

@test "hardware 2: a CPUID leaf above the highest is not believed" {
    boot 0 intel,max-leaf=5 "exec $LOOP"
    same "$(pmu .why_not)" "CPUID shows no performance counters"
    # Leaf 0x15 would repeat leaf 0xA, and give the TSC a rate of 0 or nonsense.
    boot 0 intel-v6,max-leaf=0xa "stat -e instructions:u $LOOP"
    same "$(records log '.machine | .tick_source, (.raw | has("cpuid.0x15.0"))' | xargs)" \
        "acpi-pm-timer false"
    same "$(pmu .counters) $(counts)" "[0,1,2,3] $INSTRUCTIONS"
    boot 0 intel,limit-cpuid "stat -e instructions:u $LOOP"
    same "$(counts)" $INSTRUCTIONS
}

@test "hardware 3: no value of over 31 bits goes to an MSR that extends the sign" {
    local preset jobs
    preset=$(program counter_preset.c)
    jobs="exec $preset 0x7ffff000; exec $preset 0xfffff000; exec $preset 0x100000000
          record -e branches:u -c 3000000000 --no-jitter $LOOP"
    boot 2 intel-v2 "$jobs"
    same "$output" $'20\ncounter 0 cannot be set to 0xfffff000\ncounter 0 cannot be set to 0x100000000'
    holds "$(notes)" "a period of 3000000000 is too long"
    boot 2 intel "$jobs"
    same "$output" $'20\n20\n20'
}

@test "hardware 4: a period is masked to the width before it goes to a full-width MSR" {
    boot 0 intel,width=40 "record -e branches:u -c 10000 --no-jitter $LOOP
                           record -e ref-cycles:u -c 10000 --no-jitter $LOOP"
    local period
    period=0x$(printf %x $((2 ** 40 - 10000)))
    holds "$(written 0x4c1)" "$period"
    holds "$(written 0x30b)" "$period"
    same "$(records sampled .taken | xargs)" "100 200"
    never 'wrmsr .*#GP'
}

@test "hardware 5: fixed counters are switched on in the global control" {
    for part in intel intel-v2-early; do
        # With both general counters taken, the others must be fixed ones.
        boot 0 "$part,counters=2" \
            "stat -e '{branches:u,branches:u,instructions:u,cycles:u,ref-cycles:u}' $LOOP"
        same "$(counts)" "1000001 1000001 $INSTRUCTIONS $INSTRUCTIONS $INSTRUCTIONS"
        holds "$(written 0x38f)" 0x700000003
    done
}

@test "hardware 6: LVTPC is unmasked after each PMI" {
    samples_all intel-v1
    never 'pmi 0x10400'
}

@test "hardware 7: the overflow status is cleared after each PMI" {
    for part in intel:0x390 amd-v2:0xc0000302; do
        samples_all "${part%:*}"
        awk -v clear="${part#*:}" '$2 == "pmi" && pending++ { exit 1 } $3 == clear { pending = 0 }' trace
    done
}

@test "hardware 8: a late NMI with no overflow behind it is harmless" {
    samples_all amd,late-nmi=90
    (($(grep -c pmi trace) > 2 * INSTRUCTIONS / 200))
}

@test "hardware 9: one NMI serves every counter that has overflowed" {
    for part in intel amd; do
        boot 0 "$part,simultaneous" selftest
        holds "$output" "overflows of two counters together: 2000 samples of 2000 due"
    done
}

@test "hardware 10: leftovers in counters, selects and status change nothing" {
    for part in amd-v2 intel; do
        boot 0 "$part,dirty" "stat -e branches:u,branches:u,instructions:u,cycles:u $LOOP
                              record -e ref-cycles:u -c 10000 --no-jitter $LOOP"
        same "$(counts)" "1000001 1000001 $INSTRUCTIONS $INSTRUCTIONS"
        same "$(records sampled .taken)" $((INSTRUCTIONS / 10000))
    done
    same "$(records log '.machine.raw["msr.0x38e"]')" 0x800000070000000f
    holds "$(written 0x390)" 0x8000000000000000
    same "$(written 0x189 | head -n 1) $(written 0x38d | head -n 1)" "0x0 0x0"
}

@test "hardware 10: the firmware's counters are reported and left alone, unless forced" {
    local job="stat -e cycles:u,cycles:u,cycles:u,cycles:u $LOOP"
    boot 0 intel,firmware,firmware-fixed "$job"
    same "$(pmu .reserved) $(counts)" "[0,33] $INSTRUCTIONS $INSTRUCTIONS $INSTRUCTIONS $INSTRUCTIONS"
    holds "$(notes)" "the firmware uses counter 0, so it is left alone"
    holds "$(notes)" "the firmware uses fixed counter 1"
    never 'wrmsr 0x(186|c1|4c1|30a) '
    same "$(written_bits 0x38f 0x200000001) $(written_bits 0x38d 0xf0)" "0x200000001 0x30"

    boot 0 amd-v2,firmware=0x20 "$job"
    never 'wrmsr 0xc001020[ab] '
    boot 0 intel,firmware=0xf "exec $LOOP"
    holds "$(pmu .why_not)" "boot with pmu=force"
    boot 0 intel,firmware=0xf "$job" --boot pmu=force
    same "$(pmu '[.reserved, .counters]')" "[[],[0,1,2,3]]"
}

@test "hardware 11: each counter's count is true across its wrap at 40 bits" {
    boot 0 intel-v2 selftest
    same "$(grep -c '^ok .*: 200000 [a-z-]*, wraps at 40 bits' <<<"$output")" 5
}

@test "hardware 12: holes in the counter map are skipped, and constraints are kept" {
    local nine=branches:u,branches:u,branches:u,branches:u,branches:u,branches:u,branches:u
    boot 0 intel-v6 "stat -e '{$nine,branches:u,branches:u}' $LOOP"
    same "$(pmu '[.counters, .fixed]')" "[[0,1,2,3,5,6,7,8,9],[0,1,2,4,5,6]]"
    same "$(counts | xargs -n 1 | uniq -c | xargs)" "9 1000001"
    never ' 0x(18a|c5|4c5|191[01]|30c|198c) '

    boot 0 intel,constraints,tsx-force-abort "stat -e '{r01c0:u,branches:u,branches:u,branches:u}' $LOOP"
    same "$(counts)" "$INSTRUCTIONS 1000001 1000001 1000001"
    holds "$(records log .machine.tsx_force_abort)" "counter 3 is safe"
    boot 0 amd-15h "stat -e cycles:u,cycles:u,cycles:u,cycles:u $LOOP"
    same "$(counts | xargs -n 1 | uniq -c | xargs)" "4 $INSTRUCTIONS"
}

@test "hardware 13: AMD's 12-bit events and merge pairs reach the right bits" {
    # Neither is counted by the model, hence the status. 0x1C0 cut to 8 bits would be instructions.
    boot 1 amd "stat -e cpu/event=0x1c0/u $LOOP; stat -e '{instructions:u,rff03:u}' $LOOP"
    holds "$(written 0xc0010200)" 0x1004100c0
    same "$(counts | tail -n 1)" "$INSTRUCTIONS "
    # The odd counter merges before the even one below it starts.
    local odd even
    read -r _ _ odd _ < <(grep ' 0xf004000ff$' trace)
    read -r _ _ even _ < <(sed -n '/ 0xf004000ff$/,$p' trace | grep ' 0x41ff03$')
    ((odd - even == 2 && even % 4 == 0))
}

@test "hardware 14: each core type has its own counters and events" {
    boot 1 intel-hybrid "stat --cpu 0 -e r01a3:u,instructions:u $LOOP; encode --cpu 0 slots
                         stat --cpu 1 -e instructions:u $LOOP; encode --cpu 1 slots" --cpus 2
    same "$(records log '.cpus[].core_type' | xargs)" "$((0x40)) $((0x20))"
    same "$(pmu '[.counters, .fixed] | map(length)' | xargs)" "[8,4] [6,3]"
    same "$(counts | xargs)" "$INSTRUCTIONS $INSTRUCTIONS"
    same "$(records "done" .status | xargs)" "1 0 0 1"
    grep -q '^0 wrmsr 0x18. 0x4101a3$' trace
    never '^1 wrmsr .*01a3$'
    same "$(records log '.machine.raw["cpu1.cpuid.0x1a.0"]')" "0x20000000 0x0 0x0 0x0"
}

@test "hardware 15: the self-test allows for skid, overcounts, stray NMIs, SMIs and KVM" {
    boot 0 amd,kvm,overcount,skid=300,stray-nmi=100003,smi=3000000 selftest
    # The skid is a difference of two runs, and a stray NMI may overcount in only one of them.
    [[ $output =~ skid:\ (299|30[0-9])\ to\ 30[0-9]\ instructions ]]
    [[ $output =~ counter\ 0:\ 20000[1-9]\ instructions ]]
}

@test "hardware 16: a period too short to make progress is refused, and the shortest works" {
    boot 2 intel "record -e instructions:u -c 1 $LOOP; record -e instructions -c 999 $LOOP
                  record -e cycles -c 3999 $LOOP
                  record -e instructions:u -c 64 $LOOP; record -e instructions -c 1000 $LOOP"
    same "$(notes | sed -n 's/.*too short to make progress: use //p' | xargs)" \
        "64 or more 1000 or more 4000 or more"
    same "$(records "done" .status | xargs)" "2 2 2 0 0"
    boot 2 intel-v3 "record -e instructions:u -c 127 $LOOP; record -e r01c0:u -c 511 $LOOP"
    holds "$stderr" "127 is too short to make progress: use 128 or more"
    holds "$stderr" "511 is too short to make progress: use 512 or more"
}

@test "hardware 17: a software-disabled APIC is enabled before LVTPC is set" {
    samples_all amd,apic-disabled
}

@test "hardware 18: an APIC locked in x2APIC mode is used through its MSRs, on every CPU" {
    samples_all intel,x2apic --cpus 2
    same "$(records log .machine.apic) $(pmu .source | xargs)" "x2apic emulated emulated"
    never 'wrmsr .*#GP'
}

@test "hardware 19: NMIs spare the red zone and every register, and need no stack of the task's" {
    x86_64-linux-gnu-gcc -nostdlib -static "$ROOT/tests/programs/fragile.S" -o fragile
    # tests/slow/parts.bats has an NMI after every instruction; here they only drift through.
    boot 0 intel,stray-nmi=37 "exec fragile; exec --ring 0 fragile
                               record -e instructions:u -c 64 fragile"
    same "$(records sampled '.taken > 50 and .taken == .overflows')" true
}

@test "hardware 20: RDPMC works in ring 3, on every CPU" {
    local preset
    preset=$(program counter_preset.c)
    boot 0 amd "exec --cpu 0 $preset; exec --cpu 1 $preset" --cpus 2
    same "$output" $'20\n20'
}

@test "hardware: Arrow Lake-H, of version 5, gets all ten counters that leaf 0x23 lists" {
    local ten
    ten=$(printf 'branches:u,%.0s' {1..10})
    boot 0 intel-hybrid-h "stat -e {${ten%,}} $LOOP" --cpus 2
    same "$(pmu '[.name, (.counters | length)]' | xargs)" "[intel-v5,10] [intel-v5,8]"
    same "$(counts | tr ' ' '\n' | uniq -c | xargs)" "10 1000001"
}

@test "hardware: an Intel core that firmware left slow is asked for its top ratio" {
    boot 0 intel,slow-clock "exec $LOOP"
    same "$(written 0x199) $(records log .machine.clock_request)" "0xa00 ratio 10"
    same "$(records exit '.clock_hz / 1e8 | round')" 10
    boot 0 intel,slow-clock "exec $LOOP" --boot pmu=off
    same "$(records exit '.clock_hz / 1e8 | round')" 4
    boot 0 intel,kvm "exec $LOOP"
    never 'wrmsr 0x199 '
}

@test "hardware: LFENCE is made to serialise on AMD, unless it always does" {
    boot 0 amd "exec $LOOP"
    same "$(written 0xc0011029)" 0x2
    boot 0 amd-v2 "exec $LOOP"
    never 0xc0011029
}

@test "hardware: the log states the machine, and each run its SMIs and real clock" {
    # 2 million instructions hold 20 or 21 SMIs, and the emulator's TSC runs at 1 GHz.
    local six=branches:u,branches:u,branches:u,branches:u,branches:u,branches:u
    for part in intel:0xf0 amd-v2:0xa101154 amd:0x830107c; do
        boot 0 "${part%:*},smi=100000,aperf=150" "record $LOOP; stat -e $six $LOOP; exec $LOOP"
        same "$(records log '.machine | "\(.microcode) \(.hypervisor) \(.tick_source)"')" \
            "${part#*:} TCGTCGTCGTCG acpi-pm-timer"
        holds "$(records log .machine.cpu)" Emulated
        same "$(records log '.machine.tick_hz / 1e6 | round')" 1000
        same "$(records exit '.clock_hz / 1e8 | round' | sort -u)" 15
        same "$(records exit 'select(.job != 2) | .smis == 20 or .smis == 21' | xargs)" "true true"
    done
    # AMD counts them on a spare counter, and KVM cannot show the host's: neither may say 0.
    same "$(records exit 'select(.job == 2).smis')" null
    boot 0 intel,kvm,smi=100000 "exec $LOOP"
    same "$(records exit '[.smis, .clock_hz] | tostring')" "[null,null]"
    same "$(records log .machine.hypervisor)" KVMKVMKVM
}
