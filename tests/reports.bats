#!/usr/bin/env bats
# Each format of `report`, checked against the JSON report,
# whose shares tests/call_graphs.bats checks against the program.

load helpers
load reports

setup_file() {
    baremeter record -o "$BATS_FILE_TMPDIR/tree.log" -g -e instructions:u -c 10000 \
        "$(program call_tree.c)" 2000
}

tree() {
    cp "$BATS_FILE_TMPDIR/tree.log" baremeter.log
}

# save FORMAT: writes the report to a file of that name.
save() {
    local file=$1
    baremeter report --format "$1" >"$file"
}

# count KEY NAME: never empty, or it would equal what a broken format gives.
count() {
    profile "(.functions[] | select(.name == \"$2\").$1) // \"no $2\""
}

# line_of TEXT: its line in call_tree.c.
line_of() {
    grep -n "$1" "$ROOT/tests/programs/call_tree.c" | cut -d: -f1
}

@test "the text has self and total, with their samples and errors, and the source" {
    tree
    run -0 baremeter report
    holds "$output" "Source: emulated PMU"
    # The error is that of docs/reports.md.
    wanted=$(awk -v k="$(count self leaf)" -v n="$(profile .samples)" \
        'BEGIN { p = (k + 1) / (n + 2)
            printf "%.2f%% ±%.2f %d", 100 * k / n, 100 * sqrt(p * (1 - p) / n), k }')
    same "$(grep ' leaf$' <<<"$output" | xargs)" "$wanted $wanted call_tree leaf"
    holds "$output" "melted (inlined)"
    same "$(baremeter report --top 1 | grep -c %)" 1
}

@test "one sample of one is no certainty" {
    baremeter record -n 1 builtin:spin
    holds "$(baremeter report)" "100.00%  ±47.14"
}

@test "--by line finds the loops, and --no-inline charges the holder" {
    tree
    run -0 profile '.by_line[:2][] | "\(.name) \(.function)"' --by line
    holds "${lines[0]}" "call_tree.c:$(line_of "the leaf's loop") leaf"
    holds "$(profile '.by_line[].name' --by line)" "call_tree.c:$(line_of 'the inlined loop')"
    narrow=$(COLUMNS=80 baremeter report --by line | grep %)
    fits 80 "$narrow"
    holds "$narrow" "call_tree.c:$(line_of "the leaf's loop")"
    same "$(profile '.functions[] | select(.name == "holder").self' --no-inline)" \
        "$(count total holder)"
}

@test "--by cpu and --by task tell threads and tasks apart" {
    echo "record $(program kprof_calls.c) threads; record --name other $(program split.c)" |
        baremeter run --cpus 2 -
    same "$(profile '[.by_cpu[] | select(.self_percent > 40).name] | sort | join(" ")' \
        --job 1 --by cpu)" "0 1"
    same "$(profile '.by_task[].name' --by task)" other
    same "$(baremeter report --format folded --task other | cut -d';' -f1 | sort -u)" other
    run -2 baremeter report --task nobody
    holds "$output" "no sample is of a task named 'nobody'"
}

@test "--annotate shows source and instructions, whose samples add up" {
    tree
    run -0 baremeter report --annotate leaf
    holds "$output" "/* the leaf's loop */"
    holds "$output" jne
    holds "$output" skid
    same "$(awk '$1 ~ /%$/ && $3 ~ /:$/ { sum += $2 } END { print sum }' <<<"$output")" \
        "$(count self leaf)"
    holds "$(baremeter report --annotate melted)" "holder in call_tree"
    run -2 baremeter report --annotate absent
    holds "$output" "no sample fell in a function named 'absent'"
}

@test "--callers and --callees share out a function's total, and recursion counts once" {
    tree
    # rows OPTION...: "SAMPLES NAME" of the direct ones.
    rows() {
        baremeter report "$@" | sed -En 's/^ .*% +±\S+ +([0-9]+) .*%  call_tree  (\S)/\1 \2/p'
    }
    under() {
        baremeter report --format folded | awk "/$1/"' { sum += $NF } END { print sum }'
    }
    same "$(rows --callers leaf)" "$(under 'descend;leaf ') descend
$(under 'branch;leaf ') branch"
    same "$(rows --callees holder)" "$(count total melted) melted (inlined)"
    holds "$(baremeter report --callees descend)" "descend in call_tree: $(count total descend) samples"
    same "$(baremeter report --callers melted --format folded)" "melted;holder;main $(count self melted)"
    run -2 baremeter report --callers absent
    holds "$output" "no stack has a function named 'absent'"
    run -2 baremeter report --callers leaf --format csv
    run -2 baremeter report --callers leaf --callees leaf
    baremeter record -n 5 builtin:spin
    run -2 baremeter report --callers ten
    holds "$output" "use record -g"
}

@test "a report says how many stacks were cut, and marks the totals that may be low" {
    tree
    holds "$(baremeter report)" "No stack was cut."
    same "$(profile .cut_stacks) $(baremeter report | grep -c ≥)" "0 0"
    baremeter record -g -e cycles:u -c 10000 "$(program bad_frames.c)"
    cut=$(baremeter report --format folded | awk '/;\[unknown\];/ { sum += $NF } END { print sum }')
    same "$(profile .cut_stacks)" "$cut"
    run -0 baremeter report
    holds "$output" "$cut of $(profile .samples) stacks"
    holds "$(grep ' main$' <<<"$output")" ≥
    holds "$(baremeter report --format pprof 2>&1 >/dev/null)" "warning: $cut of"
}

@test "perf-script begins with the header by which Firefox Profiler knows it" {
    tree
    same "$(baremeter report --format perf-script | sed -n 1p)" "# ========"
}

@test "perf-script's times are the sums of the periods" {
    baremeter record --target emulator -c 400000000 --no-jitter -n 3 builtin:spin
    same "$(baremeter report --format perf-script | grep -o ' [0-9.]*: ' | xargs)" \
        "0.400000000: 0.800000000: 1.200000000:"
}

@test "folded, perf-script, csv and svg have the same counts" {
    tree
    self=$(count self leaf) total=$(count total descend)
    baremeter report --format folded >stacks
    same "$(awk '/;leaf / { sum += $NF } END { print sum }' stacks)" "$self"
    same "$(awk '/;descend/ { sum += $NF } END { print sum }' stacks)" "$total"
    same "$(baremeter report --format perf-script | grep -c ' leaf+0x.* (call_tree)$')" "$self"
    same "$(baremeter report --format csv | awk -F, -v OFS=' ' \
        'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $at["name"] == "descend" { print $at["total"], $at["source"] }')" "$total emulated"
    baremeter report --format svg >flame.svg
    holds "$(xmllint --xpath 'string((//*[@data-name="descend"])[1])' flame.svg)" \
        "descend: $total samples"
    holds "$(<flame.svg)" "emulated PMU"
}

@test "profiles of different events are not added up" {
    echo "record -e cycles $(program split.c) 100; record -e branches $(program split.c) 100" |
        baremeter run -
    run -2 baremeter report --format folded
    holds "$output" "choose one with --job"
    run -0 baremeter report --format folded --job 2
}

@test "every sample is replayed in its own job, with more jobs than files may be open" {
    seq -f 'record -n 2 --name t%g builtin:spin' 30 | baremeter run -
    same "$(ulimit -n 24 && baremeter report --format barrelfish | awk '/^PerfMon/ { print $3 }')" \
        "$(seq -f t%g 30 | sed p)"
}

@test "odd names of functions and tasks stay text in every format" {
    odd_names
    printf "record -g -c 10000 --name '%s' ./odd 200\n" "${ODD_NAMES[@]}" | baremeter run -
    for format in text json csv folded perf-script pprof svg html junit tap barrelfish; do
        save $format
    done
    for name in "${ODD_NAMES[@]}"; do
        same "$(grep -cF " odd     $name" text)" 3
        same "$(grep -cF " odd     $name" tap)" 3
        jq -e --arg name "$name" 'any(.jobs[].profiles[].functions[]; .name == $name) and
            any(.jobs[].tasks[]; .name == $name)' json
        grep -qF " $name+0x" perf-script
        grep -q "^PerfMon: [0-9a-f]* $name\$" barrelfish
        zgrep -qaF "$name" pprof
        # A task, and a function in each of the three.
        same "$(xmllint --xpath "count(//*[@data-name='$name'])" svg)" 4
        holds "$(xmllint --xpath 'string(/)' junit)" " odd     $name"
        same "$(xmllint --html --xpath "count(//td[.='$name'])" html 2>/dev/null)" 3
    done
    same "$(grep -c '<script' svg) $(grep -c '<script' html) $(grep -c '<script' junit)" "1 1 0"
    grep -q '^a:b c;main;a:b c [0-9]*$' folded
    grep -q '^a;b_c [0-9]* \[000\]' perf-script
    holds "$(<csv)" ",'=1+1,"
    holds "$(<csv)" ',"a;b c",'
    holds "$(baremeter report --format csv --by task)" "task,'=1+1,"
    run -1 grep -E '(^|,)"?=' csv
}

@test "a result keeps its node-wide label, and a small one its range" {
    rewrite 'if .type == "result" then .values = [{name: "l3", value: 0.002, unit: "derived",
        source: "hardware", node_wide: true, runs: [0.003, 0.001]}] else . end' \
        <"$ROOT/tests/data/logs/format-1.log" >small.log
    holds "$(baremeter report small.log)" "hardware, node-wide  0.001 to 0.003 in 2 runs"
}

@test "bad usage and a full disk are named" {
    tree
    run -2 baremeter report --format nope
    holds "$output" "unknown format 'nope': the formats are"
    run -2 baremeter report --by nope
    run -2 baremeter report --job 2
    holds "$output" "there is no job 2"
    run -2 baremeter report --executable /dev/null
    holds "$output" "/dev/null: not an ELF executable"
    run -2 baremeter report absent.log
    holds "$output" "cannot read absent.log: No such file"
    for format in text html pprof perf-data callgrind; do
        run -1 sh -c "baremeter report --format $format >/dev/full"
        same "$(grep -c 'No space left on device' <<<"$output")" 1
    done
}

@test "events that were sampled in one run share a table, and --event chooses one" {
    baremeter record -g -e instructions:u,branches:u -c 5000 "$(program split.c)" 300
    shares=$(for event in instructions:u branches:u; do
        baremeter report --format json | jq -r --arg event $event '.jobs[0].profiles[] |
            select(.event == $event) | 100 * (.functions[] | select(.name == "seventy").self) / .samples'
    done | xargs printf '%.2f%% ')
    run -0 env COLUMNS=80 baremeter report
    same "$(grep -c 'instructions:u .* branches:u .* function$' <<<"$output")" 1
    same "$(grep ' seventy$' <<<"$output" | grep -oE '[0-9.]+%' | uniq | xargs)" "$(xargs -n1 <<<"$shares" | uniq | xargs)"
    run -2 baremeter report --format folded
    holds "$output" "choose one with --event"
    same "$(baremeter report --format folded --event branches:u | awk '{ sum += $NF } END { print sum }')" \
        "$(profile .samples)"
    same "$(baremeter report --format perf-script --event instructions:u | grep -c ' instructions:u:$')" \
        "$(records sampled .taken | head -1)"

    # Side by side, what is left out has no row, rather than one of 0.
    same "$(baremeter report -f json --event branches:u baremeter.log baremeter.log |
        jq -r '.rows[] | select(.values[0].unit == "events").metric')" branches:u
    run -2 baremeter report --task nobody baremeter.log baremeter.log
    holds "$output" "no sample is of a task named 'nobody'"
}

@test "a sweep fits a narrow terminal with all its medians, and a file keeps every column" {
    baremeter bench --target emulator --sweep 16,64K "$ROOT/examples/bench.c" strlen >whole
    rewrite 'if .parameter == 16 then .empty = true else . end' <baremeter.log >sweep.log
    narrow=$(on_terminal 80 report sweep.log | grep -v '^Job')
    fits 80 "$narrow"
    holds "$narrow" $'#\n      no more than an empty loop'
    same "$(awk '/^ +64 KiB/ { print $3, $4, $5, $6, $7, $8 }' <<<"$narrow")" \
        "$(awk '/^ +64 KiB/ { print $3, $8, $9, $10, $11, substr($12, 13) }' whole)"
    holds "$(<whole)" "minimum"
}

@test "HTML has 500 rows, and with --top 0 all" {
    # shellcheck disable=SC2016 # the assembler's
    printf '.globl main\nmain: mov $2000, %%eax\nagain:\n%s\ndec %%eax\njnz again\nret\n' \
        "$(seq -f 'f%g: nop' 1000)" >many.S
    baremeter record -e instructions:u -c 1000 many.S
    rows=$(profile '.functions | length')
    ((rows > 500))
    same "$(baremeter report -f html | grep -c '^<tr>.*±')" 500
    same "$(baremeter report -f html --top 0 | grep -c '^<tr>.*±')" "$rows"
}
