#!/usr/bin/env bats
# `list` and `encode`. The encodings are those of Intel's SDM and of AMD's family 10h BKDG.

load helpers

@test "encode: a line for each event, with no boot" {
    run -0 baremeter encode --pmu skl cycles,r1a8 L2_Rqsts.Miss:c=2 cpu/event=0xcd,umask=1,ldlat=4/
    same "${lines[0]} ${lines[1]}" "cycles 0x3c r1a8 0x1a8"
    [[ ${lines[2]} == skl::L2_RQSTS:MISS:*" 0x2003f24" ]]
    same "${lines[3]}" "cpu/event=0xcd,umask=1,ldlat=4/ 0x1cd config1=0x4"
    [[ ! -e baremeter.log ]]
}

@test "encode: names resolve on the CPU under test" {
    same "$(baremeter encode --target emulator:intel branches)" "branches 0xc4"
    same "$(baremeter encode --target emulator:amd branches cpu/event=0x1c7/ | paste -sd' ')" \
        "branches 0xc2 cpu/event=0x1c7/ 0x1000000c7"
    run -2 baremeter encode --target emulator:intel cpu/event=0x1c7/
    holds "$output" "too large"
}

@test "encode: a prefix is no name, and gets the nearest ones" {
    run -2 baremeter encode --pmu skl l2_rqsts.mis
    holds "$output" "the nearest are L2_RQSTS.MISS"
    run -2 baremeter encode --pmu skylake cycles
    holds "$output" " skl,"
    run -2 baremeter encode --events absent.json cycles
    holds "$output" "absent.json: No such file"
    run -2 baremeter encode --events /dev/zero cycles
    holds "$output" "/dev/zero does not end"
}

@test "encode: every event of a file encodes as its fields say, or is refused by name" {
    BUILD=$BUILD run -0 "$ROOT/tests/check_event_file.sh" "$ROOT/tests/data/events/intel/BIG/big_core.json"
    holds "$output" "refused: STRANGE.MSR: it needs MSR 0x3e0"
    holds "$output" "refused: BROKEN.CODE: big_core.json: its EventCode, 'tbd'"
    holds "$output" "11 events: 9 encoded, 2 refused, 0 wrong"
}

@test "encode: event files read alike however they were saved" {
    local original=$ROOT/tests/data/events/intel/BIG/big_core.json file
    sed '1s/^/\xef\xbb\xbf/; s/$/\r/' "$original" >windows.json
    iconv -f UTF-8 -t UTF-16 "$original" >utf16.json
    for file in windows.json utf16.json; do
        same "$(baremeter encode --events $file every.bit)" "EVERY.BIT 0x3000a84020e"
    done
}

@test "list: family 10h has its cache, memory and link events, and the northbridge's are node-wide" {
    baremeter list --target emulator:amd-legacy | grep -v '^    [.m<]' | paste -sd' ' | tr -s ' ' >events
    local name description
    while IFS='|' read -r name description; do
        grep -qF "$name [amd64_fam10h_shanghai$description" events || same "$name" "a listed event"
    done <<'END'
L3_CACHE_MISSES|, node-wide] L3 Cache Misses
L3_EVICTIONS|, node-wide] L3 Evictions
DATA_CACHE_MISSES|] Data Cache Misses
DATA_CACHE_REFILLS|] Data Cache Refills from L2 or Northbridge
DATA_CACHE_REFILLS_FROM_SYSTEM|] Data Cache Refills from the Northbridge
DATA_CACHE_LINES_EVICTED|] Data Cache Lines Evicted
MEMORY_REQUESTS|] Memory Requests by Type
QUADWORDS_WRITTEN_TO_SYSTEM|] Octwords Written to System
L2_CACHE_MISS|] L2 Cache Misses
L2_FILL_WRITEBACK|] L2 Fill/Writeback
INSTRUCTION_CACHE_MISSES|] Instruction Cache Misses
HYPERTRANSPORT_LINK0|, node-wide] HyperTransport Link 0
HYPERTRANSPORT_LINK1|, node-wide] HyperTransport Link 1
HYPERTRANSPORT_LINK2|, node-wide] HyperTransport Link 2
END
}

@test "list: family 10h's northbridge events go to a core counter" {
    run -1 baremeter stat --target emulator:amd-legacy,trace=trace -e l3_cache_misses:any_read \
        "$BUILD/conformance/loop"
    grep -x '0 wrmsr 0xc0010000 0x40043f7e1' trace
}

@test "list: a pattern picks events and unit masks, with their modifiers" {
    run -0 baremeter list --pmu skl 'l2_rqsts.*rfo'
    same "${lines[0]}" "L2_RQSTS  [skl]"
    grep -E '^ +\.ALL_RFO +0xe2 ' <<<"$output"
    [[ $output != *CODE_RD* ]]
    holds "$output" "modifiers: k u e i c"
    same "$(baremeter list --pmu skl l2_rqsts:miss)" "$(baremeter list --pmu skl l2_rqsts.miss)"
    run -1 baremeter list --pmu skl no-such-event
    holds "$output" "no event matches"
}

@test "list: each vendor has its own energy events" {
    same "$(baremeter list --pmu amd64_fam19h_zen4 'energy-' | grep -o '^power[^ ]*' | xargs)" \
        "power/energy-pkg/ power_core/energy-core/"
    holds "$(baremeter list --pmu skl 'energy-')" "power/energy-ram/  [energy]"
}
