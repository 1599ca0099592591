#!/usr/bin/env bats
# The harness. The bodies of tests/programs/benchmarks.c are known numbers of instructions.
# shellcheck disable=SC2154 # `run` sets stderr

load bench_helpers
load reports

GOOD="good/ten=10 good/long=2000 good/empty=0 good/per-op=3"

@test "bench: a body counts exactly its own instructions, and the output says what is real" {
    local key
    run -0 --separate-stderr baremeter bench --target emulator "$(benchmarks)" good sweep -e branches
    for key in value min low high; do
        same "$(figures instructions $key)" "$GOOD sweep/1=4 sweep/10=31 sweep/100=301 sweep/7=22"
    done
    holds "$(figures branches)" "good/per-op=0 sweep/1=1 sweep/10=10 sweep/100=100 sweep/7=7"
    # The emulator's clock takes a nanosecond an instruction.
    same "$(records result '.values[] | select(.name == "GB/s").value * 100 | round')" 200
    same "$(records result '.values[0] | .name + .source' | sort -u)" instructionsemulated
    same "$(records result 'select(.empty).name')" good/empty
    [[ ${lines[1]} =~ good/ten\ +10.00\ +10.00\ +10.00\ to\ 10.00\ +instructions$ ]]
    holds "$output" "is the work optimised away?"
    holds "$output" "########################"
    holds "$stderr" "describe no real CPU: --target linux gives real ones"
}

@test "bench: sources compile as C at -O0 and as C++, beside other files and with CRLF" {
    sed 's/$/\r/' "$ROOT/tests/programs/benchmarks.c" >first.c
    printf '\xef\xbb\xbf#include <baremeter/bench.h>\nBENCH("other") { BENCH_LOOP asm("nop"); }\n' >other.c
    CFLAGS=-O0 baremeter bench --target emulator:amd first.c other.c good/ten good/empty other
    same "$(figures instructions)" "good/ten=10 good/empty=0 other=1"
    CFLAGS='-Wall -Wextra -Werror' baremeter bench --target emulator "$ROOT/examples/bench_sort.cc" --sweep 16
    same "$(records result '[.name, .parameter, .iterations, .ops] | @csv')" '"sort",16,1,16'
}

@test "bench: more events than counters take rounds, and one that is not counted fails the job" {
    run -1 baremeter bench --target emulator:intel-v1 "$(benchmarks)" sweep --sweep 5 -r 3 -n 8 \
        -e branches:u,instructions:u,r01cb,instructions:k
    same "$(records result '[.values[] | select(.unit != "ns" and .name != "cost") | "\(.name)=\(.value)"] | join(" ")')" \
        "instructions=16 instructions:u=16 cycles=16 branches:u=5 r01cb=null instructions:k=0"
    same "$(records result '[.iterations, .run_count] | @csv')" 8,3
    holds "$output" "<not supported>"
}

@test "bench: what BENCH_LOOP_AFTER prepares is not measured" {
    baremeter bench --target emulator "$(benchmarks)" prepared
    # With one turn in a run, the way into the loop is not cancelled to the last instruction.
    same "$(records result '.values[0].value - 1000 | fabs <= 4')" true
}

@test "bench: runs that an SMI hit are dropped, and it says so" {
    local part
    # The model's SMI adds 5,000 instructions to a count.
    for part in intel amd; do
        run -0 baremeter bench --target emulator:$part,smi=50000 "$(benchmarks)" good/ten -r 20
        same "$(records result '[.dropped > 0, .smis == .dropped, (.values[0].runs | length, max)] | @csv')" \
            true,true,20,10
        holds "$output" "that an SMI hit"
    done
    run -0 baremeter bench --target emulator:intel,smi=50000 "$(benchmarks)" good/long -n 64
    holds "$output" "SMIs hit nearly every run"
}

@test "bench: a fault, a hang or a misuse costs one row" {
    run -1 --separate-stderr baremeter bench --target emulator --timeout 0.02 "$(benchmarks)" bad hang
    same "$(figures instructions)" "bad/middle/1=3 bad/middle/3=3 bad/middle/5=3"
    same "$(records result 'select(.skipped) | .values[0].unsupported')" "not 4"
    same "$(records result 'select(.failed) | .values[0].unsupported')" "invalid opcode
it left BENCH_LOOP early, by break, return or goto
it returned without running a BENCH_LOOP
it has a second BENCH_LOOP: make that a benchmark of its own
the program exited
it timed out"
    holds "$stderr" "bad/middle/2 failed: invalid opcode"
}

@test "bench: buffers come in each page size, or the row says what would fit" {
    run -1 baremeter bench --target emulator --memory 128M "$(benchmarks)" pages
    same "$(records result '.failed' | xargs)" "null null true"
    [[ $output =~ out\ of\ memory:\ 1048576\ KiB\ asked\ for,\ [0-9]+\ KiB\ free ]]
}

@test "bench: the options reach their registers, are undone, and the log says what took effect" {
    run -0 baremeter bench --target emulator:intel,trace=trace "$(benchmarks)" good/ten \
        --no-prefetch --pin-clock
    same "$(records result '.tuned | join(" ")')" "no-prefetch no-turbo pin-clock"
    # Intel SDM vol. 4.
    same "$(grep 'wrmsr 0x1a4 ' trace | sed -n '1p;$p' | xargs)" "0 wrmsr 0x1a4 0xf 0 wrmsr 0x1a4 0x0"
    grep -q 'wrmsr 0x1a0 0x40000' trace

    run -0 baremeter bench --target emulator:intel,kvm "$(benchmarks)" good/ten --no-prefetch
    holds "$output" "warning: --no-prefetch had no effect: this CPU has no register 0x1a4"
    same "$(records result .tuned)" null
}

# firmware MSR VALUE: a job that sets a register for good, as firmware would have.
firmware() {
    echo "nanobench -e task-clock -asm_one_time_init 'mov ecx, $1; mov eax, $2; wrmsr'"
}

# writes MSR: the values that the trace shows written to it.
writes() {
    sed -n "s/^0 wrmsr $1 //p" trace | xargs
}

# Intel SDM vol. 4 and AMD's PPR. The model's base ratio and guaranteed level are 10. A register
# that is as wanted is not written, since it may be a sibling's too.
@test "bench: --pin-clock asks for the base clock in each CPU's way, and puts the old request back" {
    local pin
    pin="bench --pin-clock $(benchmarks) sweep"
    printf '%s\n' "$(firmware 0x199 0x800)" "$pin" "$(firmware 0x770 1)" "$pin" >list.jobs
    baremeter run --target emulator:intel,trace=trace list.jobs
    same "$(writes 0x199)" "0xa00 0x800 0xa00 0x800" # the first is the kernel's, at boot
    same "$(writes 0x774)" "0x800a0a0a 0x8000ff01"

    pin="bench --pin-clock --no-prefetch $(program amd_clock.c -I"$ROOT" -I"$ROOT/user/runtime/x86_64" \
        "$BUILD/x86_64/libbaremeter-bench.a")"
    printf '%s\n' "$(firmware 0xc0010062 2)" "$pin" >list.jobs
    baremeter run --target emulator:amd-v2,trace=trace list.jobs
    same "$(writes 0xc0010062)" "0x2 0x0 0x2"
    same "$(writes 0xc0010015)" "0x3000000 0x1000000"
    same "$(writes 0xc0000108)" "0x2f 0x0"
}

@test "bench: threads start together, and each counts its own" {
    baremeter bench --target emulator --cpus 2 "$(benchmarks)" threads together -n 4 -r 3
    # Events are the mean of the threads', and cycles the slowest one's.
    holds "$(figures instructions)" "threads/1=31 threads/2=46 together="
    same "$(records result .threads | xargs)" "1 2 2"
}

@test "bench: on Linux, cycles without a PMU are labelled, and ring 0 is skipped" {
    run -1 baremeter bench --target linux --passes 3 -r 5 "$(benchmarks)" good/long bad/middle bad/no-loop
    same "$(grep -c 'printed once' <<<"$output")" 1
    same "$(records result 'select(.name == "good/long") | [.passes, (.values[0] |
        .name[:6], .value > 0, (.source == "timer") == (.estimated == true))] | @csv')" '3,"cycles",true,true'
    same "$(records result 'select(.failed).name' | xargs)" "bad/middle bad/no-loop"

    run -0 baremeter bench --target linux --no-turbo --passes 1 sys/wbinvd sys/lfence
    holds "$output" "it needs ring 0"
    holds "$output" "--no-turbo had no effect"
}

@test "on Linux, a fault in another thread is given no address" {
    cat >crash.c <<'END'
#include <pthread.h>
static void *crash(void *unused) { __builtin_trap(); }
int main(void) { pthread_t other; pthread_create(&other, 0, crash, 0); return pthread_join(other, 0); }
END
    run -1 baremeter exec --target linux crash.c
    grep -E 'got signal [0-9]+ \([^)]*\)$' <<<"$output"
    same "$(records exit .ip)" null
}

@test "bench: bad input is refused with its cause" {
    local own
    own=$(benchmarks)
    run -2 baremeter bench --sweep 0..8
    holds "$output" "never grows"
    run -2 baremeter bench missing.c
    holds "$output" "missing.c: No such file"
    run -2 baremeter bench --target linux "$own" 'nothing*'
    holds "$output" "no benchmark matches 'nothing*'"
    run -2 baremeter bench --target emulator --threads 2
    holds "$output" "--threads needs a CPU for each"
    run -2 baremeter bench --target emulator -e instrctions
    holds "$output" "instructions"
    echo 'int main(void) { return 0; }' >main.c
    run -2 baremeter bench --target linux main.c
    holds "$output" "has a main() of its own"
    run -2 "$own"
    holds "$output" "baremeter bench PROGRAM"
}

@test "bench: the list gives each benchmark's question, and the example runs" {
    run -0 --separate-stderr baremeter bench --target linux --list
    same "$(records benchmark '.name | split("/")[0]' | uniq | xargs)" "insn mem branch sys smp"
    same "$(records benchmark 'select(.what | contains("?") | not).name')" ""
    holds "$output" "How long does a load take"
    run -0 baremeter bench --target linux --passes 1 -r 3 --sweep 1 "$ROOT/examples/bench.c"
    same "$(records result .name | xargs)" "divide strlen counter"
}

@test "bench: reports carry the figures, and plot sweeps" {
    baremeter bench --target emulator "$(benchmarks)" good/ten sweep
    holds "$(baremeter report --format csv)" \
        "1,bench,sweep,10,0,instructions,31.0,events,emulated,,,,,,,,,,31.0,31.0,31.0"
    same "$(baremeter report --format json | jq -c "[.jobs[0].results[].values[0].value] | $PLAIN")" "[10,4,31,301,22]"
    same "$(baremeter report --format gbench | jq -r '.benchmarks[] | select(.aggregate_name) |
        "\(.name) \(.real_time | round) \(.instructions + 0)"' | head -2)" "good/ten_median 10 10
sweep/1_median 4 4"
    holds "$(baremeter report)" "chart of cost"
    run -0 baremeter report --format html
    same "$(grep -o '<circle.*<title>[0-9]*: [0-9]*' <<<"$output" | sed 's/.*>//' | xargs)" \
        "$(records result 'select(.parameter) |
            "\(.parameter): \(.values[] | select(.name == "cost").value | floor)"' | sort -n | xargs)"
    holds "$output" "<title>10: 31"
}

@test "bench: Clang keeps and hides bit-fields, in C and C++, at no cost" {
    cat >fields.c <<'END'
#include <baremeter/bench.h>
BENCH(NAME)
{
    struct { unsigned low : 3, high : 5; } flags = {1, 2};
    struct { long words[8]; } large = {{1}};
    double real = 2;
    BENCH_LOOP { bench_keep(flags.high); }
    bench_opaque(real);
    bench_keep(real);
    bench_opaque(flags.low);
    bench_keep(large);
}
END
    clang -O2 -Wall -Werror -I"$ROOT/include" -DNAME='"c++"' -xc++ -c fields.c -o other.o
    CC=clang CFLAGS='-Wall -Werror -DNAME=\"c\"' baremeter bench --target emulator fields.c other.o
    same "$(figures instructions | xargs -n1 | sort | xargs)" "c++=0 c=0"
}

@test "record: one benchmark by its name, without its set-up or the harness" {
    run -0 baremeter record -g -e instructions:u -c 9973 "$ROOT/tests/programs/benchmarks.c" prepared --turns 500
    holds "$output" "prepared: 500 turns"
    holds "$output" "outside the loop are left out"
    # A turn has 1,000 instructions, after 15,000 that prepare it.
    same "$(profile '.samples * 9973 / 500 | . > 700 and . < 1400')" true
    same "$(profile '.functions[0] | .self_percent > 85 and (.name | startswith("bench_body"))')" true
    same "$(profile '[.functions[].name | select(. == "steps" or . == "main")]')" []
    same "$(profile '.functions[0].name' --task '(set-up)')" steps
}

@test "a benchmark that is run by its name takes a parameter, and says what is wrong" {
    run -0 "$(benchmarks)" sweep 1K --turns 3
    same "$output" "sweep: 3 turns"
    run -0 "$(benchmarks)" good/ten
    [[ $output =~ ^good/ten:\ [0-9]{4,}\ turns$ ]]
    run -1 "$(benchmarks)" sweep
    holds "$output" "it sweeps 1..100*10,7"
    run -1 "$(benchmarks)" sweep 1Q
    holds "$output" "'1Q' is no number"
    run -2 "$(benchmarks)" absent
    holds "$output" "No benchmark is named 'absent'"
    holds "$output" "  good/ten"
}
