#!/usr/bin/env bats
# The emulator's caches and branch predictor. Each figure is arithmetic on a walk of
# tests/emulator/start.S and the geometry and latencies of docs/emulator-models.md.

load emulator/helpers

LOAD='W 0' STORE='W 1' MODIFY='W 2' STRADDLE='W 3' FLUSH='W 4' FAULT='W 5' CODE='W 6'
PATTERN='W 7' RANDOM_BRANCH='W 8' TARGETS='W 9' DETOUR='W a' STREAM='W b'

# Intel's counters 0 and 1, by unit mask and event.
events() {
    echo "w 186 43$1 w 187 43$2"
}

@test "models: a walk misses each level that it does not fit, once a line" {
    # 16K, 64K, 1M and 16M.
    local walks="$LOAD 4000 40 $LOAD 10000 40 $LOAD 100000 40 $LOAD 1000000 40"
    expect '256 0;1024 1024;16384 16384;262144 262144' intel "$(events 81d0 0151) $walks"
    expect '0 0;0 0;16384 0;262144 262144' intel "$(events 4f2e 412e) $walks"
    expect '0 0;1024 0;16384 16384;262144 262144' amd w c0010200 43c860 w c0010202 430964 "$walks"
    expect '16384 1024' intel "$(events 81d0 0151) $LOAD 10000 4"
}

@test "models: a set holds as many lines as it has ways" {
    expect '4 0;9 9' intel "$(events 81d0 0151) $LOAD 4000 1000 $LOAD 9000 1000"
    expect '9 0' intel,l1-ways=16 "$(events 81d0 0151) $LOAD 9000 1000"
}

@test "models: stores, changes in place, straddling loads, CLFLUSH and faults" {
    expect '0 1024;1024 0;512 0' intel "$(events 81d0 82d0)" \
        "$STORE 10000 40 $MODIFY 10000 40 $STRADDLE 10000 80"
    # Both lines of each load are brought in, so 32K of them and the stack overflow L1.
    expect '384 384;384 0' intel "$(events 81d0 0151) $STRADDLE 12000 c0 $LOAD 12000 c0"
    expect '16 16' intel "$(events 81d0 412e) $FLUSH 400 40"
    # The handler changes two words in place; IRET's own loads are not seen.
    expect '48 0' intel "$(events 81d0 82d0) $FAULT 400 40"
}

@test "models: non-temporal stores miss once a line, and leave it in no cache" {
    expect '16384 1024' intel "$(events 82d0 412e) $STREAM 10000 4"
    # Stores of the same 64K would hit L2 from their second walk on.
    expect '1024 1024;1024 0' intel "$(events 82d0 412e) $STREAM 10000 40 $STORE 10000 40"
}

@test "models: the offcore MSRs choose loads or stores, and accesses or misses" {
    local walks="$LOAD 100000 40 $STORE 100000 40 $STORE 1000000 40"
    expect '16384 0;0 0;0 262144' intel w 1a6 3fc0010001 w 1a7 3ffc020002 \
        "$(events 01b7 01bb) $walks"
}

@test "models: the TLB reaches 8 MiB, and the instruction cache 32 KiB" {
    expect '0 0;4096 0;0 4096' intel "$(events 0e08 0e49)" \
        "$LOAD 400000 1000 $LOAD 1000000 1000 $STORE 1000000 1000"
    local counted
    counted=$(guest intel "$(events 0283 0283) $CODE 4000 40 $CODE 10000 40")
    [[ $counted == '0 0;102'[45]' 102'[45] ]]
}

@test "models: the predictor learns patterns, targets and returns, but not chance" {
    # Only the end of the loop is a surprise.
    expect '2000 1;3000 1;2000 1001' intel "$(events 00c4 00c5)" \
        "$PATTERN 3e8 1 $TARGETS 3e8 1 $DETOUR 3e8 1"
    local counted
    counted=$(guest amd w c0010200 4300c2 w c0010202 4300c3 "$RANDOM_BRANCH 2710 1")
    ((${counted% *} == 20000 && ${counted#* } > 4700 && ${counted#* } < 5300))
}

@test "models: the cost adds each level's latency, mispredictions and turns of REP" {
    # 4 instructions a load and 2 more; the loop's end costs 15; 16M has 4096 pages.
    local walks="$LOAD 4000 40 $LOAD 10000 40 $LOAD 100000 40 $LOAD 1000000 40"
    local answers="1026 $((1026 + 15));4098 $((4098 + 15 + 1024 * 10))"
    answers+=";65538 $((65538 + 15 + 16384 * 40))"
    answers+=";1048578 $((1048578 + 15 + 262144 * 200 + 4096 * 20))"
    expect "$answers" intel "$(events 003c 00ff) $walks"
    expect "$answers" amd-v2 w c0010200 430076 w c0010202 f0043000f "$walks"
    local counted
    counted=$(guest intel "$(events 00c0 00ff)" b 2 b 2)
    ((${counted##* } >= 10 + 4096 && ${counted##* } < 10 + 4096 + 100))
}

@test "models: switches change the geometry, and CPUID reports it" {
    expect '1024 0;4096 4096' intel,l1d=128K "$(events 81d0 0151) $LOAD 10000 40 $LOAD 40000 40"
    expect '1024 512' intel,line=128 "$(events 81d0 0151) $LOAD 10000 40"
    expect '32768 32768' intel,llc=1M "$(events 4f2e 412e) $LOAD 200000 40"
    # Leaf 4 has ways, line size and sets, each less one; AMD's leaves have kilobytes on top.
    expect '121 1c0003f 3f 0;143 1c0003f 3ff 0;163 3c0003f 1fff 0' intel c 4 0 c 4 2 c 4 3
    expect '121 2c0003f 3f 0' intel,l1d=48K,l1i=48K,l1-ways=12 c 4 0
    [[ $(guest amd,l2=1M,llc=32M c 80000005 0 c 80000006 0) == *' 20080140 20080140;'*' 4006140 1008140' ]]
}

@test "models: a geometry that cannot be is refused with the reason" {
    [[ $(guest intel,l1d=48K) == *'l1d=48K does not go with 8 ways of 64 bytes: the sets must be'* ]]
    [[ $(guest intel,llc=768K) == *"switch 'llc' takes a multiple of 512K" ]]
    [[ $(guest intel,line=96) == *'take powers of two' ]]
    [[ $(guest intel,l2=1G) == *"switch 'l2' takes on, off or a number from 1024 to "* ]]
}
