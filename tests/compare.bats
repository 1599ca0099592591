#!/usr/bin/env bats
# compare, on logs of tests/programs/benchmarks.c with and without one more NOP.
# shellcheck disable=SC2154 # `run` sets stderr

load bench_helpers
load reports

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    baremeter bench --target emulator -o old "$(benchmarks)" good
    baremeter bench --target emulator -o new "$(benchmarks -DEXTRA=1)" good
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/{old,new} .
}

@test "compare: one more instruction is worse, even among 2,000" {
    run -0 --separate-stderr baremeter compare -m instructions old new
    same "$(tr -s ' ' <<<"$output")" " result metric old new change interval verdict
 good/ten instructions 10.00 11.00 +10.00% +10.00% to +10.00% worse
 good/long instructions 2000.00 2001.00 +0.05% +0.05% to +0.05% worse
 good/empty instructions 0.00 0.00 +0.00% equal
 good/per-op instructions 3.00 3.00 +0.00% +0.00% to +0.00% equal
2 equal, 2 worse, 0 better, 0 unknown"
    same "$stderr" ""
}

@test "compare: --fail-above gates on what got worse by more" {
    run -1 baremeter compare -m instructions --fail-above 1% old new
    holds "$output" "1 of 4 got worse by more than 1%"
    run -1 baremeter compare -m instructions --fail-above 0% old new
    holds "$output" "2 of 4"
    run -0 baremeter compare -m instructions --fail-above 10.5% old new
    run -0 baremeter compare -m instructions --fail-above 0% new old
    holds "$output" "2 better"
    baremeter bench --target emulator -o again "$(benchmarks)" good
    run -0 baremeter compare --fail-above 0% old again
    holds "$output" "8 equal"
}

@test "compare: a log that is cut, or has a failed benchmark, does not pass" {
    head -n -3 old >short
    run -1 baremeter compare --fail-above 1% old short
    run -1 baremeter bench --target emulator -o broken "$(benchmarks)" good/ten bad/break
    run -1 baremeter compare --fail-above 1% old broken
    holds "$output" "has a failed job"
    [[ $output =~ good/long\ +instructions\ +2000.00\ +gone ]]
}

@test "compare: it warns of other machines, sources and options" {
    baremeter bench --target emulator:amd -o amd "$(benchmarks)" good/ten
    run -0 baremeter compare old amd
    holds "$output" "vendors differ: GenuineIntel, then AuthenticAMD"
    baremeter bench --target qemu -o timer "$(benchmarks)" good/ten
    run -0 baremeter compare -m ns old timer
    holds "$output" "warning: the sources differ: emulated, then timer"
    baremeter bench --target emulator --no-prefetch -o tuned "$(benchmarks)" good/ten
    run -0 baremeter compare old tuned
    holds "$output" "the options in effect differ"
}

@test "compare: it takes snippets too" {
    baremeter nanobench --target emulator -o one -name loop -asm 'nop' -fixed_counters
    baremeter nanobench --target emulator -o two -name loop -asm 'nop; nop' -fixed_counters
    run -1 baremeter compare --fail-above 1% one two
    holds "$output" "+100.00%"
}

@test "compare: a higher IPC is better" {
    baremeter stat --target emulator -o one "$(program split.c)" 1
    rewrite '(.values[]? | select(.name == "IPC").value) *= 2' <one >two
    run -0 baremeter compare --fail-above 1% -m IPC one two
    holds "$output" "1 better"
}

@test "compare: bad input is refused with its cause" {
    run -2 baremeter compare --fail-above 1 old new
    holds "$output" "takes a percentage"
    run -2 baremeter compare old missing
    holds "$output" "missing"
    run -2 baremeter compare -m cache-misses old new
    holds "$output" "no measured result with that --metric in common"
    run -0 baremeter compare -m instructions -m cots old new
    same "$(grep -o "warning: .*'" <<<"$output")" "warning: no result has a measured 'cots'"
}

# forge_values NAME WIDTH <VALUES: a log of one benchmark on Linux. Each value is a name and its runs.
forge_values() {
    jq -c --argjson width "$2" '
        {seq: 0, type: "log", format: 1, source: "timer", cpus: [{vendor: "V", family: 1, model: 1}]},
        {seq: 1, type: "job", job: 1, command: "bench", line: "bench"},
        {seq: 2, type: "result", job: 1, kind: "bench", name: "b", width: $width, values: map(. +
            {unit: "events", source: "timer", value: (.runs | sort | .[length / 2 | floor])})},
        {seq: 3, type: "done", job: 1, status: 0}, {seq: 4, type: "end", status: 0}' | rewrite . >"$1"
}

# forge NAME WIDTH RUN...: likewise, with these cycles in its passes.
forge() {
    jq -n '[{name: "cycles", runs: $ARGS.positional}]' --jsonargs "${@:3}" | forge_values "$1" "$2"
}

verdict() {
    baremeter compare "$@" | sed -n 's/.*% *//p'
}

@test "compare: a timed change counts once its whole interval is past the noise" {
    forge base 4 99 100 100 100 101 100
    forge overlaps 4 100 110 110 110 111 112
    forge slight 4 102 102 102 102 102 102
    forge slower 4 109 110 110 110 111 110
    forge once 4 200
    same "$(verdict base overlaps)" equal
    same "$(verdict base slight)" equal
    same "$(verdict --noise 0.5% base slight)" worse
    holds "$(baremeter compare base slower)" "+10.00%  +8.00% to +12.00%  worse"
    same "$(verdict slower base)" better
    same "$(verdict base once)" "unknown: it ran once"
    run -1 baremeter compare --fail-above 1% base once
    forge few 4 100 101 102 103
    forge far 4 200 201 202 203
    same "$(verdict few far)" "unknown: too few runs"
    same "$(verdict base far)" worse
}

@test "compare: a busy SMT sibling explains twice the time, but not three times" {
    forge alone 4 100 100 100 100 100 100
    forge twice 2 200 200 200 200 200 200
    forge thrice 2 300 300 300 300 300 300
    same "$(verdict alone twice)" "equal (shared core)"
    same "$(verdict alone thrice)" "worse (shared core)"
    run -0 baremeter compare twice alone
    holds "$output" "measure again when the machine is quiet"
}

# noisy NAME SEED RUNS FACTOR: a log of 1,000 figures. A quarter each has noise that is even, bell-shaped,
# long-tailed, or in two modes.
noisy() {
    awk -v state="$2" -v runs="$3" -v factor="$4" '
        function even() { return (state = state * 48271 % 2147483647) / 2147483647 }
        function noise(kind) {
            if (kind == 0) return even() / 10
            if (kind == 1) return sqrt(-2 * log(even())) * cos(6.283185307 * even()) / 30
            return kind == 2 ? (1 / sqrt(even()) - 1) / 50 : (even() < 0.3) / 10 + even() / 100
        }
        BEGIN {
            for (figure = 0; figure < 1000; figure++) {
                printf "%s{\"name\":\"%d\",\"runs\":[", figure ? "," : "[", figure
                for (run = 0; run < runs; run++)
                    printf "%s%.6f", run ? "," : "", 1000 * factor * (1 + noise(figure % 4))
                printf "]}"
            }
            print "]"
        }' | forge_values "$1" 4
}

@test "compare: of unchanged pairs under 1% are called worse, and nearly all changed ones are" {
    for runs in 5:5 9:9 5:40; do
        noisy before 1 "${runs%:*}" 1
        noisy same 987654321 "${runs#*:}" 1
        noisy slower 123456789 "${runs#*:}" 1.3
        read -r equal _ worse _ better _ unknown _ < <(baremeter compare --noise 0 before same | tail -1)
        read -r _ _ found _ < <(baremeter compare --noise 0 before slower | tail -1)
        echo "$runs runs: $worse and $better false alarms; $found changes found"
        # At a level of 1%, 1,000 pairs give over 17 once in a hundred tries.
        ((equal + worse + better == 1000 && unknown == 0 && worse <= 17 && better <= 17))
        ((found >= 950))
    done
}

# work LOG TURNS...: a job for each, in one boot.
work() {
    printf "stat -e instructions:u $(program split.c) %s\n" "${@:2}" | baremeter run -o "$1" - 2>/dev/null
}

@test "compare: jobs pair up by what they ran, and one that is missing fails the gate" {
    work both 1 20
    work swapped 20 1
    work other 20 2
    work one 1
    work longer 2
    run -0 baremeter compare --fail-above 0% both swapped
    [[ $output =~ stat\ split\ 1\ .*stat\ split\ 20\ .*2\ equal ]]
    run -1 baremeter compare --fail-above 1% both other
    holds "$output" "other lacks instructions:u of stat split 1,"
    run -1 baremeter compare --fail-above 1% both one
    run -1 baremeter compare --fail-above 1% one both
    holds "$output" "one lacks instructions:u of stat split 20,"
    run -0 baremeter compare --fail-above 1% --allow-missing one both
    run -1 baremeter compare --fail-above 1% one longer
    holds "$output" "warning: the arguments of split differ: '1', then '2'"
    holds "$output" "1 of 1 got worse"

    rewrite 'if .type == "done" then .status = 1 else . end' <one >failed
    run -1 baremeter compare --fail-above 1% failed one
    holds "$output" "failed is damaged or has a failed job"
}

@test "compare: in logs that were joined, jobs pair up by their lines, whatever each -o was" {
    baremeter stat -e instructions:u -o one --env A=1 "$(program split.c)" 1
    for side in old new; do
        for a in 1 2; do
            rewrite "if .line then .line |= sub(\"-o one --env A=1\"; \"-o $side$a --env A=$a\") else . end |
                (.values[]?.value) *= $a" <one >$side$a
        done
    done
    cat old1 old2 >old
    cat new2 new1 >new
    run -0 baremeter compare --fail-above 0% old new
    holds "$output" "2 equal"
}

@test "compare: a job may gain a benchmark, but not lose one" {
    baremeter bench --target emulator -o fewer "$(benchmarks)" good/ten
    run -0 baremeter compare --fail-above 1% fewer old
    run -1 baremeter compare --fail-above 1% old fewer
    holds "$output" "fewer lacks instructions of good/long"
}

@test "compare: values of one name pair up in their order" {
    for figure in 100 200; do
        rewrite "if .type == \"result\" then .values[0] as \$first | .values = [5, $figure] |
            .values[] |= (\$first + {value: ., runs: null}) else . end" <old >$figure
    done
    run -1 baremeter compare --fail-above 1% 100 200
    holds "$output" "4 equal, 4 worse"
}

@test "compare: one run of threads on several CPUs is not exact" {
    cat >race.c <<'END'
#include <pthread.h>
static void *work(void *done) { for (volatile int i = 0; i < 100000; i++); *(volatile int *)done = 1; return 0; }
int main(void) { volatile int done = 0; pthread_t other; pthread_create(&other, 0, work, (void *)&done); while (!done); }
END
    baremeter stat --target emulator --cpus 2 -e instructions:u -o one race.c
    rewrite '(.values[]? | select(.name == "instructions:u").value) *= 2' <one >two
    run -1 baremeter compare --fail-above 1% one two
    holds "$output" "unknown: it ran once"
    holds "$output" "stat race is not exact and ran too few times"
    # With one thread that reads no clock, it is.
    for log in one two; do
        rewrite 'if .type == "exit" then .threads = 1 | del(.read_clock) else . end' <$log >$log.alone
    done
    holds "$(baremeter compare one.alone two.alone)" "1 worse"
}

@test "compare: a longer memset fails the gate by its cost, though its instructions are as many" {
    cat >clear.c <<'END'
#include <baremeter/bench.h>
static char bytes[SIZE];
BENCH("clear") { BENCH_LOOP { char *at = bytes; size_t left = SIZE; __asm__ volatile("rep stosb" : "+D"(at), "+c"(left) : "a"(0) : "memory"); } }
END
    CFLAGS=-DSIZE=4096 baremeter bench --target emulator -o short clear.c
    CFLAGS=-DSIZE=65536 baremeter bench --target emulator -o long clear.c
    run -1 baremeter compare --fail-above 1% short long
    [[ $output =~ instructions[^$'\n']*equal.*cost\ \(simulated\)[^$'\n']*worse,\ over\ the\ limit ]]
}

@test "compare: JSON, JUnit and Markdown carry the verdicts, and names stay text" {
    rewrite 'if .name == "good/ten" then .name = "<a|*b*>" else . end' <old >before
    rewrite 'if .name == "good/ten" then .name = "<a|*b*>" else . end' <new >after
    for format in json junit markdown html; do
        run -1 --separate-stderr baremeter compare --fail-above 1% -m instructions -f $format before after
        echo "$output" >$format
    done
    same "$(jq -c "$PLAIN"' | [.passed, .limit_percent, (.results[0] | .result, .old, .new, .percent, .verdict, .exact, .fails),
        (.results[1] | .verdict, .fails)]' json)" '[false,1,"<a|*b*>",10,11,10,"worse",true,true,"worse",false]'
    same "$(xmllint --xpath 'concat(//testsuite/@tests, " ", //testsuite/@failures, " ", //testcase[failure]/@name)' junit)" \
        "5 2 <a|*b*>: instructions"
    holds "$(<markdown)" "### baremeter: Failed: 1 of 4 got worse by more than 1%"
    holds "$(<markdown)" '| \<a\|\*b\*\> | instructions | 10.00 | 11.00 | +10.00% |'
    same "$(xmllint --html --xpath 'string(//td)' html 2>/dev/null)" "<a|*b*>"
    run -2 baremeter compare -f svg before after
    holds "$output" "no profile in common"
    run -2 baremeter compare -f nope before after
}

@test "compare: profiles show which functions grew, in events and whatever the period" {
    baremeter record -g -o before -e instructions:u -c 10000 "$(program shifted.c)"
    cp "$(program shifted.c -DAFTER)" renamed
    baremeter record -g -o after -e instructions:u -c 7000 ./renamed
    run -1 baremeter compare --fail-above 1% before after
    same "$(awk '$NF !~ /function/ && /±/ { print $NF }' <<<"$output" | xargs)" "grows goes main"
    # Each turn is two instructions.
    baremeter compare -f json before after | jq -e '.profiles[0].functions | map({(.name): .}) | add |
        all([.grows.self, 6e6], [.goes.self, -2e6], [.stays.self, 0], [.main.total, 4e6];
            (.[0].change - .[1] | fabs) < 3 * .[0].error and .[0].error < 3e5)'
    holds "$(baremeter compare before before)" "No function changed"
    baremeter record -o part -e instructions:u -c 10000 -n 50 ./renamed
    run -1 baremeter compare --fail-above 1% part part
    holds "$output" "was stopped early"

    baremeter compare -f svg before after >change.svg
    colours() {
        xmllint --xpath "//*[@data-name='$1']/@class" change.svg | cut -d' ' -f3 | xargs
    }
    same "$(colours grows), $(colours goes), $(colours stays)" "grew grew, shrank, other other"
}

@test "report: logs of several machines stand side by side" {
    baremeter bench --target emulator:amd -o amd "$(benchmarks -DEXTRA=1)" good/long prepared
    run -0 baremeter report old new amd
    [[ $output =~ amd\ +Emulated\ AMD ]]
    [[ $output =~ good/ten\ +instructions\ +10(.00)?\ +11(.00)?\ +-$'\n' ]]
    [[ $output =~ good/long\ +instructions\ +2000(.00)?\ +2001(.00)?\ +2001 ]]
    [[ $output =~ prepared\ +instructions\ +-\ +-\ +[0-9] ]]
    same "$(baremeter report -f json old new amd | jq -c ".rows[0].values | map(.value) | $PLAIN")" "[10,11,null]"
    holds "$(baremeter report -f html old amd)" "<td>good/long</td>"
    run -2 baremeter report -f pprof old new
    holds "$output" "side by side in text, html or json"
}

@test "compare: every event that stat was asked for is gated, and the others are named" {
    baremeter stat -o one -e instructions:u,cost:u,L1-dcache-loads:u "$(program call_tree.c)" 10
    baremeter stat -o two -e instructions:u,cost:u,L1-dcache-loads:u "$(program call_tree.c)" 20
    run -1 baremeter compare --fail-above 1% one two
    [[ $output =~ cost:u[^$'\n']*over\ the\ limit.*L1-dcache-loads:u.*of\ 3\ got\ worse ]]
    holds "$output" "the arguments of call_tree differ"
    baremeter stat -o plain "$(program split.c)" 1
    run -0 baremeter compare --fail-above 0% plain plain
    [[ $output =~ Compared\ only\ with\ -m:.*branch-misses.*2\ equal ]]
}
