#!/usr/bin/env bats
# `stat`. The counts follow from the listings of tests/conformance/loop.S and four_loops.S.
# shellcheck disable=SC2154 # `run --separate-stderr` sets $stderr

load helpers

LOOP=$BUILD/conformance/loop
INSTRUCTIONS=2000008
BRANCHES=1000001

# counts ARGUMENT...: the counts that `stat -x` prints, on one line.
counts() {
    baremeter stat -x';' "$@" 2>&1 | awk -F';' 'NF > 5 { print $1 ~ /^CPU/ ? $1 "=" $2 : $1 }' | paste -sd' '
}

# repeat N WORD SEPARATOR
repeat() {
    yes "$2" | head -n "$1" | paste -sd"$3"
}

@test "stat: the table has perf's default set and IPC" {
    run -0 --separate-stderr baremeter stat --target emulator "$LOOP"
    same "$output" ""
    holds "$stderr" "source emulated"
    holds "$stderr" "Performance counter stats for 'loop':"
    grep -E '^ +[0-9.]+ msec task-clock$' <<<"$stderr"
    grep -E '^ +2,00[0-9],[0-9]{3} +instructions +# +1.00  insn per cycle$' <<<"$stderr"
    same "$(records result '.values[:8][].name' | xargs)" \
        "task-clock context-switches cpu-migrations page-faults cycles instructions branches branch-misses"
    holds "$stderr" "seconds time elapsed"
}

@test "stat: the table has the real clock and the SMIs" {
    run -0 baremeter stat --target emulator:intel,aperf=150,smi=900000 "$LOOP"
    grep -E '^ +1\.(500|499) GHz real clock$' <<<"$output"
    grep -E '^ +[23] SMIs$' <<<"$output"
}

@test "stat: generic, raw, term and libpfm4 names count the same on both vendors" {
    local wanted
    wanted="$(repeat 4 $INSTRUCTIONS ' ') $BRANCHES"
    same "$(counts --target emulator:intel \
        -e instructions:u,rc0:u,cpu/event=0xc0,umask=0/u,Inst_Retired.Any_P:u,branches:u "$LOOP")" "$wanted"
    same "$(counts --target emulator:amd \
        -e instructions:u,rc0:u,cpu/event=0xc0/u -e '{retired_instructions,branches}:u' "$LOOP")" "$wanted"
}

@test "stat: a name among terms is counted in every run" {
    run -0 baremeter stat --target emulator -r 3 -e cpu/instructions/u "$LOOP"
    same "$(records result '.values[0].runs[]' | xargs)" "$(repeat 3 $INSTRUCTIONS ' ')"
    same "$(records note .text)" ""
}

@test "stat: the rings of a group are in the names of its events and ratios" {
    run -1 baremeter stat --target emulator -e '{cycles,instructions}:u,{cycles,instructions}:k' \
        -e '{idq:ms_uops,cycles:k}:u' "$LOOP"
    same "$(records result '.values[4:8][].name' | xargs)" "idq:ms_uops:u cycles:ku IPC:u IPC:k"
}

@test "stat: user and kernel counts add up to the whole" {
    local user kernel both
    read -r user kernel both <<<"$(counts --target emulator -e branches:u,branches:k,branches "$LOOP")"
    same "$user" $BRANCHES
    ((kernel > 0))
    same $((user + kernel)) "$both"
}

@test "stat: 20 events on four counters all come back, unscaled" {
    local part
    for part in intel amd-legacy; do
        same "$(counts --target emulator:$part -e "$(repeat 20 branches:u ,)" "$LOOP")" \
            "$(repeat 20 $BRANCHES ' ')"
        same "$(records exit .how | wc -l)" 5
    done
}

@test "stat: every counter at once gives equal counts" {
    same "$(counts --target emulator:intel-v3 -e "{$(repeat 8 branches ,)}" "$LOOP" | tr ' ' '\n' |
        uniq -c | awk '$2 > 1000001 { print $1 }')" 8
    same "$(counts --target emulator:amd -e "{$(repeat 6 branches ,)}:u" "$LOOP")" \
        "$(repeat 6 $BRANCHES ' ')"
}

@test "stat: a group that is too large, a name given twice and a bad metric are refused" {
    run -2 baremeter stat --target emulator -e "{$(repeat 9 branches ,)}" "$LOOP"
    holds "$output" "4 general"
    run -2 baremeter stat --target emulator -e cpu/event=0xc0,name=work/k,cpu/event=0xc0,name=work/u "$LOOP"
    holds "$output" "another event is named 'work'"
    run -2 baremeter stat --target emulator -e cs/name=work/,faults/name=work/ "$LOOP"
    holds "$output" "another event is named 'work'"
    run -2 baremeter stat --target emulator --metric 'x=cycles/' "$LOOP"
    holds "$output" "at the end"
    run -2 baremeter stat --target emulator --metric 'cycles=cycles/2' "$LOOP"
    holds "$output" "another value has that name"
    [[ $output != *"Performance counter stats"* ]]
}

@test "stat: an event asked for by name and not counted fails, with the reason" {
    run -1 baremeter stat --target emulator -x, -e lsd.uops,branches:u "$LOOP"
    holds "$output" "<not supported>,,lsd.uops,"
    holds "$output" "lsd.uops: the emulated PMU does not count"
    holds "$output" "$BRANCHES,,branches:u,"
    run -1 baremeter stat --target emulator:amd-dead -e instructions "$LOOP"
    grep -E '<not supported> +instructions +# no PMU: .' <<<"$output"
    run -0 baremeter stat --target qemu "$LOOP"
    grep -E '<not supported> +cycles +# no PMU: .' <<<"$output"
    same "$(records result '.values[0] | .name + " " + .source')" "task-clock timer"
}

@test "stat: what this machine lacks gets a row with its reason, and perf's forms all count" {
    echo '[{"EventName": "ONE", "EventCode": "0xc4", "PEBS": "2"},
        {"EventName": "TWO", "EventCode": "0xc4", "CollectPEBSRecord": "3"}]' >pebs.json
    run -1 baremeter stat --target emulator -r 2 -x, --events pebs.json \
        -e msr/tsc/,user_time,node-stores,one,two:p,topdown-retiring \
        -e branches:uW,branches:uD,branches:uH,branches:uI,branches:upp,branches/name=work/u "$LOOP"
    same "$(grep -c '^<not supported>,,[^,]*,,' <<<"$output")" 6
    holds "$output" "msr/tsc/: 'msr' is neither an event nor a PMU"
    holds "$output" "user_time: the timer runs in every ring"
    holds "$output" "node-stores: no event of this CPU is known"
    same "$(grep -c 'only while it writes precise samples' <<<"$output")" 2
    holds "$output" "topdown-retiring: this CPU has no top-down metrics register"
    same "$(grep -c "^$BRANCHES,,[^,]*,0.00%," <<<"$output")" 6
}

@test "stat: duration_time is the elapsed time, and takes no run of its own" {
    run -0 baremeter stat --target emulator --cpus 5 -x, -e duration_time,task-clock \
        --metric busy=task-clock/duration_time "$(program four_loops.S -nostdlib)"
    holds "$output" "$(records result '.values[-1].value'),ns,duration_time,"
    same "$(records exit .how)" exited
    same "$(records result '.values | map(.value) | .[2] * .[0] / .[1] * 1000 | round')" 1000
}

@test "stat: a small metric keeps its digits, and no name becomes a formula" {
    run -0 baremeter stat --target emulator -x, -e cpu/event=0xc4,name==1+1/u,instructions:u \
        --metric @each=1/instructions:u "$LOOP"
    holds "$output" "$BRANCHES,,'=1+1,"
    holds "$output" "0.000000500,,'@each,"
}

@test "stat: a name with control characters stays in its row" {
    run -0 baremeter stat --target emulator -e branches:u --name $'a\e[2Jb' \
        --metric $'two\nrows\e[2J=branches:u*0+7' "$LOOP"
    holds "$output" "stats for 'a [2Jb':"
    holds "$output" "7.000      two rows [2J"
}

@test "stat: -j and --metric, with no spread over 50 runs of user and kernel" {
    run -0 --separate-stderr baremeter stat --target emulator:amd -j -r 50 \
        -e instructions,instructions:u,branches:u \
        --metric 'other = (instructions:u - branches:u) * 2 + 1' "$LOOP"
    same "$(grep '^{' <<<"$stderr" | jq -r "$PLAIN"' | [.event, .["counter-value"], .variance, .source] | @tsv' | tail -n 2)" \
        "branches:u	$BRANCHES.000000	0	emulated
other	$(((INSTRUCTIONS - BRANCHES) * 2 + 1)).000000	0	emulated"
    same "$(records result '.values[0].runs | "\(length) \(max - min)"')" "50 0"
}

@test "stat: a program's output and its status are told once, however often it runs" {
    printf '#include <stdio.h>\nint main(void) { puts("hello"); return 3; }\n' >three.c
    run -1 --separate-stderr baremeter stat --target emulator -r 3 -e instructions:u three.c
    same "$output" hello
    same "$(grep -c 'exited with status 3' <<<"$stderr")" 1
    holds "$stderr" "(3 runs)"
}

@test "stat: the bits of an event reach its counter and its extra register" {
    run -1 baremeter stat --target emulator:intel,trace=trace \
        -e cpu/event=0xb7,umask=1,offcore_rsp=0x10001/u,cpu/event=0xa8,umask=1,cmask=2,inv,edge/k "$LOOP"
    grep -x '0 wrmsr 0x1a6 0x10001' trace
    grep -x '0 wrmsr 0x18[6-9] 0x4101b7' trace
    grep -x '0 wrmsr 0x18[6-9] 0x2c601a8' trace
}

@test "stat: a tree of event files is chosen from by the CPU under test" {
    cp -r "$ROOT/tests/data/events" .
    same "$(counts --target emulator:amd --events ./events/linux/ -e which.core:u "$LOOP")" $BRANCHES
    local hybrid=(--target emulator:intel-hybrid-v6 --cpus 2 --events events/intel -e which.core:u)
    same "$(counts "${hybrid[@]}" --cpu 0 "$LOOP")" $BRANCHES
    same "$(counts "${hybrid[@]}" --cpu 1 "$LOOP")" $INSTRUCTIONS
}

@test "stat: each core type of a hybrid part uses its own counters and events" {
    local hybrid=(--target emulator:intel-hybrid-v6 --cpus 2) ten
    ten="{$(repeat 10 branches ,)}:u"
    same "$(counts "${hybrid[@]}" --cpu 0 -e "$ten" "$LOOP")" "$(repeat 10 $BRANCHES ' ')"
    run -2 baremeter stat "${hybrid[@]}" --cpu 1 -e "$ten" "$LOOP"
    holds "$output" "8 general and 6 fixed"
    same "$(counts "${hybrid[@]}" --cpu 1 -e cpu_atom/event=0xc4/u,cpu_core/event=0xc4/u "$LOOP")" \
        "$BRANCHES <not supported>"
}

@test "stat: four threads each count exactly their own, and the total is their sum" {
    local part
    for part in intel amd intel-hybrid; do
        counts --target emulator:$part --cpus 5 --per-cpu -r 2 -e instructions:u \
            "$(program four_loops.S -nostdlib)" >by-cpu
        same "$(tr ' ' '\n' <by-cpu | cut -d= -f2 | sort | paste -sd' ')" "200045 400012 600012 800012"
        same "$(records result 'select(has("cpu") | not).values[0].value')" 2000081
    done
}

@test "stat: an event of one core type has no total when threads ran on both" {
    same "$(counts --target emulator:intel-hybrid --cpus 4 --per-cpu -e cpu_core/event=0xc0/u \
        "$(program four_loops.S -nostdlib)")" \
        "CPU0=200045 CPU1=<not supported> CPU2=400012 CPU3=<not supported>"
    holds "$(records result 'select(has("cpu") | not).values[0].unsupported')" "another type of core"
}

@test "stat: on Linux the software events are counted, in all and by intervals" {
    run -0 baremeter stat --target linux -j "$LOOP"
    [[ $output != *"Linux does not allow"* ]] || skip "this user may not call perf_event_open"
    same "$(records result '.values[0] | .value > 1e5 and .source == "timer"')" true
    same "$(records result '.values[3] | .value > 0 and .value < 1000 and .source == "kernel"')" true

    printf '#include <unistd.h>\nint main(void) { return usleep(50000); }\n' >nap.c
    run -0 baremeter stat --target linux -I 10 -x, -e duration_time,page-faults nap.c
    same "$(records interval '.values[1].value' | jq -s 'length > 1, add')" \
        "true
$(records result '.values[1].value')"
    grep -E '^ +0\.[0-9]{9},[0-9]+,,page-faults,' <<<"$output"
}

@test "stat: intervals add up to the total, in the table and in JSON" {
    run -0 baremeter stat --target emulator -I 1 -e instructions:u "$LOOP"
    same "$(records interval '.values[0].value' | jq -s add)" $INSTRUCTIONS
    same "$(records interval '.ns / 1e6 | floor' | head -n 2 | xargs)" "1 2"
    same "$(grep -cE '^ +0\.00[0-9]{7} +[0-9,]+ +instructions:u$' <<<"$output")" \
        "$(records interval .ns | wc -l)"
    [[ $output != *"Performance counter stats"* ]]
    run -0 baremeter stat --target emulator -I 2 -j -e branches:u "$LOOP"
    same "$(grep '^{' <<<"$output" | jq -s '.[0].interval * 1000 | floor')" 2
    run -2 baremeter stat -I 1 -r 2 "$LOOP"
}

@test "stat: each sleep is a context switch, and each move a migration" {
    cat >nap.c <<'END'
#define _GNU_SOURCE
#include <sched.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    unsigned long second_cpu = 2;
    for (int i = 0; argc == 1 && i < 5; i++)
        usleep(1000);
    return argc > 1 && sched_setaffinity(0, sizeof second_cpu, (cpu_set_t *)&second_cpu);
}
END
    baremeter run --target emulator --cpus 2 - <<<'stat -e cs,migrations nap.c; stat -e migrations nap.c move'
    same "$(records result '.values[:-1][] | "\(.value) \(.source)"' | xargs)" "5 kernel 0 kernel 1 kernel"
}

@test "stat: -d adds the caches and the cost, and all that rests on a model says so" {
    run -0 baremeter stat --target emulator -d -e instructions --metric 'each=cost/instructions' \
        --metric 'twice=instructions*2' "$LOOP"
    same "$(records result '.values[:8][] | "\(.name)=\(.source)"' | xargs)" \
        "instructions=emulated $(printf '%s=simulated ' L1-dcache-load{s,-misses} LLC-load{s,-misses} cost each)twice=emulated"
    grep -E '^ +[0-9,]+ +cost +# simulated$' <<<"$output"
    run -0 baremeter stat --target emulator -x, -e branch-misses,branches "$LOOP"
    holds "$output" "simulated by the emulator's models: branch-misses"$'\n'
}

@test "record: on Linux the samples of a thread in a library get their module and names" {
    cat >lib.c <<'END'
#include <pthread.h>
void *turn(void *none)
{
    pthread_setname_np(pthread_self(), "turning-thread");
    for (;;)
        __asm__ volatile(".rept 200; nop; .endr");
}
END
    cat >main.c <<'END'
#include <pthread.h>
void *turn(void *);
int main(void)
{
    pthread_t thread;
    return pthread_create(&thread, 0, turn, 0) || pthread_join(thread, 0);
}
END
    gcc -D_GNU_SOURCE -shared -fPIC lib.c -o libturn.so
    gcc main.c -L. -lturn -Wl,-rpath,"\$ORIGIN" -o main
    run baremeter record --target linux -e cpu-clock -n 300 --task turning-thread ./main
    [[ $output != *"Linux does not allow"* ]] || skip "this user may not call perf_event_open"
    same "$status" 0
    same "$(baremeter report --format json | jq -r '.jobs[0].profiles[0].functions[0] | .module + " " + .name')" \
        "libturn.so turn"
    same "$(records sampled '.taken + .lost == .overflows')" true
}
