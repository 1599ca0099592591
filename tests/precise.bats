#!/usr/bin/env bats
# Top-down, energy, branch records and precise samples. Figures follow from the listing in
# tests/programs/mixed_loop.S, and from the model's latencies in docs/emulator.md.
# shellcheck disable=SC2154,SC2016 # `run` sets stderr; jq has variables

load helpers

setup_file() {
    LOOP=$BATS_FILE_TMPDIR/loop
    x86_64-linux-gnu-gcc -g -nostdlib -static "$ROOT/tests/programs/mixed_loop.S" -o "$LOOP"
    export LOOP
}

# boot STATUS PART JOBS [OPTION...]
boot() {
    echo "$3" >jobs.txt
    rm -f baremeter.log
    run "-$1" --separate-stderr baremeter run --target "emulator:$2" "${@:4}" jobs.txt
}

# profile JOB FILTER
profile() {
    baremeter report --format json | jq -r ".jobs[$1 - 1].profiles[0] | $2"
}

# The functions that hold samples, by name.
sampled_in() {
    profile "$1" '[.functions[] | select(.self > 0).name] | sort | join(" ")'
}

# rounded PREFIX: for each result, its values whose names begin so.
rounded() {
    records result "[.values[] | select(.name | startswith(\"$1\")).value | round] | join(\" \")"
}

address_of() {
    printf '0x%x' "0x$(nm "$LOOP" | sed -n "s/ . $1\$//p")"
}

# A turn costs 11.5 to retire, 7.5 for half a misprediction and 200.3 for its far load.
@test "top-down: each vendor's recipe gives the shares of the loop's cost" {
    for part in intel-v3 intel intel-v5 intel-v6 amd-v2; do
        boot 0 "$part" "stat --topdown $LOOP"
        # The metrics register has steps of 0.4%.
        same "$part $(records result '[[.values[] | select(.unit == "percent").value], [5.2, 3.4, 0, 91.3]] |
            transpose | map(.[0] - .[1] | fabs < 0.4) | join(" ")')" "$part true true true true"
    done
    same "$(records result '[.values[] | select(.unit == "percent").source] | unique[]')" simulated
    holds "$output$stderr" "tma_backend_bound"
}

@test "top-down: level 2 where the register has it, and each core of a hybrid by its own recipe" {
    boot 0 intel-hybrid "stat --topdown $LOOP; stat --td-level 1 --metric s=topdown-slots $LOOP; stat --topdown --cpu 1 $LOOP" --cpus 2
    same "$(records result '[.values[] | select(.unit == "percent")] | length' | xargs)" "12 4 4"
    same "$(rounded tma_memory_bound | xargs) $(rounded tma_backend_bound | xargs)" "91 91 91 91"
}

@test "top-down: a benchmark reads the events for itself" {
    boot 0 intel-v5 "bench --topdown mem/latency --sweep 16M"
    (($(rounded tma_backend_bound) > 95))
}

@test "top-down: a CPU or a level without it is refused with the reason" {
    boot 2 amd "stat --topdown $LOOP"
    holds "$stderr" "AMD from Zen 4 on"
    boot 2 intel-v5 "stat --td-level 2 $LOOP"
    holds "$stderr" "from Golden Cove on"
}

@test "energy: each domain in its own unit, across the counter's wrap" {
    local events=power/energy-pkg/,power/energy-ram/,power/energy-cores/
    local watts='.values | .[-1].value as $ns | [.[:-1][] | (.value // 0) / $ns * 1e5 | round] | join(" ")'
    boot 1 intel-v5,watts=1000000 "stat -e $events $(program split.c) 4000"
    same "$(records result "$watts" | awk '{ print ($1 > 97 && $1 < 103), ($2 > 23 && $2 < 27) }')" "1 1"
    same "$(records result '.values[2].unsupported')" "this machine has no counter of that energy"
    same "$(records result '.values[0].unit')" Joules
}

@test "energy: a run that outlasts the counter is read on the way" {
    # 32 bits of 61 microjoules last 17 s at this power.
    boot 0 intel,watts=15000 "stat -e power/energy-pkg/ $(command -v sleep) 40"
    same "$(records result '.values[0].value / 15000 | round')" 40
}

@test "energy: a short run is warned of, and a hypervisor has none" {
    boot 0 amd "stat -e power/energy-pkg/,power_core/energy-core/ $(program split.c) 500"
    holds "$stderr" "energy counters move about once a millisecond"
    same "$(records result '.values[0].value / .values[1].value | round')" 8
    boot 1 intel,kvm "stat -e power/energy-pkg/ $LOOP"
    holds "$(records result '.values[0].unsupported')" "no counter of that energy"
}

@test "branch records: every kind of unit shows the loop's branches, and which is mispredicted" {
    for part in intel-v3 intel intel-v5-golden amd-v2; do
        boot 0 "$part,skid" "record -b -e cycles:u -c 5000 $LOOP"
        same "$part $(profile 1 '.details.branches | map("\(.from.place)>\(.to.place)") | sort | join(" ")')" \
            "$part back>turn coin>count leaf>near_load turn>leaf"
        same "$(profile 1 '.details.branches | (map(.taken) | add) as $all | .[-1] |
            [.from.place, (.taken / $all * 7 | round), (.mispredicted / .taken * 4 | round)] | join(" ")')" "coin 1 2"
        same "$(profile 1 '[.details.branches[:3][] | .mispredicted / .taken] | max < 0.02')" true
    done
    holds "$(baremeter report)" "were mispredicted (simulated)"
}

@test "branch records: -j chooses the rings" {
    local calls
    calls=$(program call_loop.c)
    boot 0 intel "record -j any,u -c 20000 -n 20 $calls; record -j any,k -c 20000 -n 20 $calls"
    same "$(profile 1 '[.details.branches[] | .from.module, .to.module] | unique[]')" call_loop
    same "$(profile 2 '[.details.branches[].to.module] | unique | length')" 1
    [[ $(profile 2 '.details.branches[0].to.module') != call_loop ]]
}

@test "precise samples: PEBS of each format sheds the skid, and loses nothing" {
    for part in intel-v3 intel intel-v5 intel-hybrid-v6; do
        boot 0 "$part,skid=2" "record -e branches:upp -c 1000 $LOOP; record -e branches:u -c 1000 $LOOP
                               record -e instructions:uppp -c 1000 $LOOP; record -e cycles:up -c 1000 $LOOP"
        same "$part $(sampled_in 1)" "$part back coin leaf turn"
        holds "$(sampled_in 2)" far_load
        same "$(records sampled '.taken == .overflows and (.taken * 1000 / .total - 1 | fabs) < 0.04' | xargs)" \
            "true true true true"
        same "$(records sampled '.total / 10000 | round' | xargs)" "40 40 115 115"
    done
}

@test "precise samples: one interrupt serves 32 of them" {
    boot 0 intel-v5,trace=trace "record -e instructions:upp -c 1000 --no-jitter $LOOP"
    local samples
    samples=$(records sampled .taken)
    same "$(grep -c ' pebs ' trace)" "$samples"
    same "$(sed -n '/ pebs /,$p' trace | grep -c ' pmi ')" $((samples / 32))
}

@test "precise samples: each of several events blames its own instruction" {
    boot 0 intel-v5,skid "record -e branch-misses:upp,cache-misses:upp -c 1000 $LOOP"
    same "$(baremeter report --format json | jq -r '.jobs[0].profiles[] |
        "\(.functions[0].name) \(.functions[0].self == .samples) \(.samples / 10 | round)"' | xargs)" \
        "coin true 5 far_load true 10"
}

@test "data: addresses, levels and latencies of PEBS and IBS" {
    for part in intel-v3 intel-v5 intel-hybrid-v6 amd amd-v2,x2apic; do
        boot 0 "$part,skid" "record -d -c 4000 $LOOP"
        same "$part $(profile 1 '[.details.accesses[] | select(.code.module == "loop" and .access == "load") |
            "\(.code.place):\(.level)"] | sort | join(" ")')" "$part far_load:memory leaf:L1 near_load:L1"
        same "$(profile 1 '.details.levels[] | select(.level == "memory").latency / 10 | floor')" 20
        holds "$(profile 1 '[.details.cache_lines[:2][].address] | join(" ")')" "$(address_of cell)"
    done
}

@test "data: a threshold keeps only slow loads, and stores have their own event" {
    boot 0 intel "record -d -e cpu/mem-loads,ldlat=30/u -c 1000 $LOOP; record -d -e mem-stores:u -c 1000 $LOOP"
    same "$(sampled_in 1), $(sampled_in 2)" "far_load, turn"
    same "$(profile 2 '.details.accesses[0] | "\(.access) \(.level)"')" "store L1"
}

@test "precise samples and branch records: what a machine lacks is refused by name" {
    refused() {
        run ! --separate-stderr baremeter record --target "emulator:$1" "${@:3}" "$LOOP"
        holds "$stderr" "$2"
        same "$(records sampling .event)" ""
    }
    refused intel,kvm "the hypervisor offers no PEBS" -e cycles:p
    refused intel-v6 "PEBS of format 2 to 6" -e cycles:p
    refused intel "only cycles and events of retirement" -e cache-misses:p
    refused intel "it has no data addresses" -d -e cycles
    refused intel "a timer's samples are not precise" -b -e cpu-clock
    refused intel "-j takes any, u and k, not 'call'" -j call
    refused amd "no usable branch records" -b
    refused amd "only cycles and retired ops" -e instructions:p
    refused amd,no-ibs-lvt "the firmware has assigned it no entry" -e cycles:p
    refused intel-dead "no PMU" -e cycles:p
}
