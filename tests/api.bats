#!/usr/bin/env bats
# libbaremeter on our kernel. The regions of tests/programs/api.c are known numbers of NOPs.

load helpers

# api PART CASE ARGUMENT [OPTION...]
api() {
    baremeter exec --target "emulator:$1" "${@:4}" "$(program api.c)" "$2" "$3"
}

@test "api: 1,000 periods of N instructions count N, and empty ones 0, on both vendors" {
    local part
    for part in intel intel-v1 amd amd-v2 amd-legacy; do
        same "$(api $part exact instructions:u)" "exact 1000 1000"
    done
    same "$(api intel exact task-clock,branches,cycles,instructions:u)" "exact 1000 1000"
    same "$(api amd exact task-clock,branches,cycles,instructions:u)" "exact 1000 1000"
}

@test "api: counts stay exact at -O0, as static-pie, in Intel syntax and in C++" {
    cp "$ROOT/tests/programs/api.c" api.c
    cp api.c api.cc
    same "$(CFLAGS='-O0 -masm=intel -fPIE -static-pie' \
        baremeter exec --target emulator api.c exact instructions:u)" "exact 1000 1000"
    same "$(baremeter exec --target emulator api.cc exact instructions:u)" "exact 1000 1000"
}

# From the first RDPMC to the second, include/baremeter/x86_64.h has 7 instructions.
@test "api: the log has what was subtracted from an empty region" {
    local part
    for part in intel amd; do
        api $part empty instructions:u
        same "$(records result '.values[0] | "\(.value) \(.subtracted)"')" "0 7"
    done
}

@test "api: 20 events on four counters all come back" {
    local part events=rc0:u n
    for n in {1..19}; do events+=",cpu/event=0xc0,name=e$n/u"; done
    for part in intel amd-legacy; do
        same "$(api $part rounds "$events" | grep -cE '^ +77  (rc0:u|e[0-9]+)$')" 20
    done
}

@test "api: periods add up, names are summed and sorted, and results reach the log" {
    same "$(api intel names - | grep -v ticks | tr -s ' ')" \
        'a "first" 100%	name (2 periods, source: emulated)
 111 instructions:u # 50.00% of twice
 0 branches:u
 222.000 twice
z (4 periods, source: emulated)
 222 instructions:u # 50.00% of twice
 0 branches:u
 444.000 twice'
    same "$(records result '[.kind, .name, .periods, .values[0, 1, 4].value] | @json')" \
        '["region","a \"first\" 100%\tname",2,111,50,222]
["region","z",4,222,50,444]'
}

@test "api: four threads each count exactly their own, and print as one name" {
    local part
    for part in intel amd intel-hybrid; do
        same "$(api $part threads instructions:u --cpus 4 | head -n 3 | tr -s ' ')" \
            "threads 100000 200000 300000 400000
threads (1000 periods, source: emulated)
 1000000 instructions:u"
    done
}

@test "api: groups nest, overlap, and take turns at too few counters" {
    same "$(api intel nested branches:u,instructions:u)" "nested 60 40"
    same "$(api intel overlap branches:u,instructions:u)" "overlap 20 30"
    same "$(api amd-legacy turns branches:u,cycles:u,instructions:u)" "turns 15 21"
}

@test "api: stat and a program's groups share the counters" {
    run -0 baremeter stat --target emulator:amd-legacy -x, -e branches:u,cycles \
        "$(program api.c)" rounds instructions:u,rc0:u,cpu/event=0xc0/u
    same "$(grep -cE '^ +77  .*[:/].*u$' <<<"$output")" 3
    grep -E '^[0-9]+,,branches:u,' <<<"$output"
}

@test "api: with no PMU a group has ticks, and the reason for the rest" {
    run -0 api amd-dead rounds instructions:u
    holds "$output" "source: timer"
    grep -E '<not supported>  instructions:u  # no PMU: .' <<<"$output"
    grep -E '^ +77  ticks$' <<<"$output"
}

@test "api: mistakes come back as errors" {
    same "$(api intel misuse instructions:u | cut -c-66)" \
        "event 'instrctions': unknown name or modifier; the nearest are ins
there is already a group 'twice', with other events
the group has no entry 'nothing'
the group was not counted: it was started twice without a stop
the group was not counted: it was stopped without a start
counter 31: intel-v4 has no counter 31
counter 5 is not set up on this thread
an endpoint's size must be a power of two, at least 2
a total needs an event's name, and a place to go
the group has no entry ''"
    same "$(api intel orphan instructions:u --cpus 2)" "the group belongs to another thread"
}

# The loop has 1,000,000 instructions, so 50 periods of 20,000. Their jitter is seeded.
@test "api: a single counter is zeroed, written, read, stopped and sampled" {
    local part
    for part in intel amd; do
        run -0 --separate-stderr api $part single 20000
        same "${lines[*]:0:3}" "zeroed 1 written 5000000 stopped 1"
        [[ ${lines[3]} =~ ^samples\ (4[5-9]|5[0-5])\ inside\ ([0-9]+)\ lost\ 0$ ]]
        same "${BASH_REMATCH[2]}" "${BASH_REMATCH[1]}"
    done
}

# 20,050,000 instructions are about 1,002 periods.
@test "api: samples that find the endpoint full are counted as lost" {
    [[ $(api intel overrun 20000) =~ ^taken\ 16\ lost\ (9[5-9].|10[0-2].)$ ]]
}

# CPU 1 is an efficient core. Only an architectural event means the same there.
@test "api: an event that a move to another type of core loses has no count" {
    run -0 api intel-hybrid moved instructions:u,r1c0:u --cpus 2
    grep -E '^ +77  instructions:u$' <<<"$output"
    holds "$output" "<not supported>  r1c0:u  # the thread moved to a core that does not count it"
}

@test "api: the headers compile without a warning, as C and as C++" {
    cat >both.c <<'END'
#include <baremeter.h>
#include <baremeter/bench.h>
#ifdef __cplusplus
template <int a, int b> int sum() { return a + b; }
#define SUM sum<1, 2>()
#else
#define SUM ((const int[]){1, 2})[1]
#endif
BENCH("all", .sweep = "1..4")
{
    struct baremeter_group *group = baremeter_group_init("all", "");
    uint64_t ticks = baremeter_ticks();
    baremeter_start(group);
    BENCH_LOOP_AFTER (SUM) {
        bench_opaque(ticks);
        bench_keep(SUM);
    }
    baremeter_stop(group);
}
END
    local standard
    for standard in c99 c11 c++11 c++17 c++20; do
        gcc -x "${standard%%[0-9]*}" -std=$standard -Wall -Wextra -pedantic -Wshadow -Werror \
            -I"$ROOT/include" -c both.c
    done
}

@test "api: the examples run" {
    run -0 baremeter exec --target emulator "$ROOT/examples/groups.c"
    same "$(records result '"\(.name) \(.periods) \(.values[0].value > 256 * 256)"' | paste -sd' ')" \
        "columns 256 true rows 256 true"
    run -0 baremeter exec --target emulator:amd "$ROOT/examples/counters.c"
    grep -E '^[0-9]{6} instructions \(source: emulated\)$' <<<"$output"
    grep -E '^sample at 0x[0-9a-f]+ in counters$' <<<"$output"
}

@test "api: a count from the emulator's models is printed and logged as simulated" {
    run -0 api intel rounds instructions:u,branch-misses:u
    grep -E '^ +77  instructions:u$' <<<"$output"
    grep -E '^ +-?[0-9]+  branch-misses:u  # simulated$' <<<"$output"
    same "$(records result '.values[].source' | xargs)" "emulated simulated timer"
}
