#!/usr/bin/env bats
# The emulator's models, as the tool's commands show them. Figures follow from tests/programs/cached.c.

load helpers

# counts EVENTS ARGUMENT...
counts() {
    baremeter stat --target emulator -x, -e "$@" 2>errors || cat errors
    grep -E '^[0-9]+,' errors | cut -d, -f1 | xargs
}

@test "simulated: samples of misses and of cost fall in the function that has them" {
    baremeter record --target emulator -e L1-dcache-load-misses:u -c 101 "$(program cached.c)"
    holds "$(baremeter report --format json |
        jq -c '.jobs[0].profiles[0] | [.functions[0].name, .functions[0].self > 0.99 * .samples,
            (.samples - 262144 / 101 | fabs) < 100]')" '["far_apart",true,true]'
    # A turn is 6 or 7 instructions. One function's also wait 40 for the last level, 200 in a pass.
    baremeter record --target emulator:amd -e cost:u -c 5003 "$(program cached.c)"
    same "$(baremeter report --format json | jq -c '.jobs[0].profiles[0].functions |
        [.[0].name, .[1].name, (.[0].self / .[1].self | . > 7 and . < 12)]')" \
        '["far_apart","close_together",true]'
}

@test "simulated: counts are the same from another directory, with another environment" {
    local events=cost,branch-misses,cache-references,L1-dcache-load-misses first
    first=$(counts $events "$(program cached.c)")
    [[ $first =~ ^([1-9][0-9]+ ){3}[1-9][0-9]+$ ]]
    mkdir 'a rather longer name'
    cd 'a rather longer name'
    same "$(PADDING=$(printf %5000s x) counts $events "$(program cached.c)")" "$first"
}

# Sampling a modelled event makes the emulator do a REP turn by turn.
@test "simulated: a REP done in bulk moves the same bytes and counts the same" {
    local bulk
    bulk=$(counts instructions:u,L1-dcache-loads:u,L1-dcache-stores:u "$(program cached.c)" strings)
    [[ $bulk =~ ^[0-9]+\ [0-9]+\ [0-9]+$ ]]
    baremeter record --target emulator -e L1-dcache-stores:u -c 100 --no-jitter \
        "$(program cached.c)" strings
    same "$(baremeter report --format json | jq '.jobs[0].profiles[0].samples')" $((${bulk##* } / 100))
}

@test "simulated: a write takes a line from the other CPU" {
    local shared own
    shared=$(counts L1-dcache-load-misses:u --cpus 2 "$(program cached.c)" same-lines)
    own=$(counts L1-dcache-load-misses:u --cpus 2 "$(program cached.c)" own-lines)
    echo "$shared against $own"
    # 64 lines change hands 400 times. The rest is the start, and the word that they wait on.
    ((shared > 25600 && shared < 30000 && own > 0 && own < 4000))
}

@test "simulated: mem/latency finds the sizes that the emulator was given" {
    run -0 baremeter bench --target emulator:intel,l1d=16K,l2=256K,llc=4M mem/latency
    holds "$output" 'L1: 16 KiB, 1.'
    holds "$output" 'L2: 256 KiB, 11.'
    holds "$output" 'L3: 4 MiB, 41.'
}
