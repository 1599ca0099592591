#!/usr/bin/env bats
# kprof. The functions of tests/programs/kprof_calls.c run equally long, and split.c's as 7:2:1.

load helpers
load reports

# jobs_on TARGET TEXT [OPTION...]
jobs_on() {
    baremeter run --target "$1" "${@:3}" - <<<"$2"
}

# cells [LOG]: kpdata, a cell a line.
cells() {
    baremeter report --format kprof "$@" 2>/dev/null | od -An -v -tu4 --endian=big -w4 | tr -d ' '
}

# The functions of the last profile that have over a tenth of its samples.
busy() {
    profile '[.functions[] | select(.self_percent > 10).name] | sort | join(" ")' "$@"
}

@test "the kernel's histogram has kprof's table, and kpdata's cells add up" {
    for target in emulator qemu; do
        jobs_on $target "kprof startclr -c 20000; stat -e task-clock $(program call_loop.c) 3000
            kprof stop"
        ms=$(records exit '.ns / 1e6 | round')
        mapfile -t cell < <(cells)
        ((cell[0] >= ms - 1 && cell[0] <= ms + 1 && cell[1] < ms / 10))
        same "$(cells | awk 'NR > 1 { sum += $1 } END { print sum }')" "${cell[0]}"
        start=$(records log .kernel.text_start) end=$(records log .kernel.text_end)
        same "${#cell[@]}" $(((end - start + 7) / 8))

        run -0 baremeter report --job 3
        holds "$output" "$(printf 'total: %d\tin kernel text: %d\toutside kernel text: %d
KTZERO %s PGSIZE 4Kb\nms\t  %%\tsym' "${cell[0]}" $((cell[0] - cell[1])) "${cell[1]}" "${start#0x}")"
        holds "$output" space_unmap
    done
}

@test "a task's histogram has its shares, in the cells of its functions' addresses" {
    split=$(program split.c)
    jobs_on emulator "kprof startclr --text task -e instructions:u -c 20000; stat $split; kprof stop"
    share_is self seventy 0.7
    share_is self twenty 0.2
    read -r address size _ < <(nm -S "$split" | grep ' seventy$')
    first=$(((0x$address - $(records kprof .start)) / 8))
    cells | awk -v from=$first -v to=$((first + 0x$size / 8)) 'NR == 1 { all = $1 }
        NR > from && NR <= to + 1 { sum += $1 } END { exit !(sum > 0.6 * all && sum < 0.8 * all) }'
}

@test "a histogram claims no CPU and no order" {
    jobs_on emulator "kprof startclr --text task; stat --cpu 1 $(program split.c) 100" --cpus 2
    same "$(profile '.by_cpu[].name' --by cpu)" "[unknown]"
    for form in --format={perf-script,barrelfish} --annotate=seventy; do
        run -2 baremeter report "$form"
        holds "$output" "histogram has no single samples"
    done
}

@test "stop and start carry on, startclr clears, and another program is outside the text" {
    calls="stat -e task-clock $(program kprof_calls.c)"
    jobs_on qemu "kprof startclr --text task; $calls first; kprof stop; $calls second
        kprof start; $calls third; kprof stop
        kprof start; stat -e task-clock $(program split.c) 500; kprof stop
        kprof startclr --text task; $calls second"
    same "$(busy --job 3)" first
    same "$(busy --job 7)" "first third"
    same "$(busy --job 10)" "[outside] first third"
    same "$(busy)" second # the end of the log stops it
    # Each sample once, though three records hold those of `first`.
    same "$(baremeter report --format folded | sed -n 's/.*;first //p')" \
        "$(profile '.functions[] | select(.name == "first").self' --job 3)"
}

@test "it leaves stat's counts as they are, and shares record's samples" {
    split=$(program split.c)
    count="stat -e instructions:u,task-clock $split 200"
    jobs_on emulator "$count; kprof startclr -e instructions:u; $count
        kprof startclr -e cpu-clock; $count"
    same "$(records result '.values[0].value' | sort -u | wc -l)" 1
    records result '.values[1].value' | jq -es 'max / min < 1.05'

    jobs_on qemu "kprof startclr --text task; record $split; kprof stop"
    same "$(profile .samples)" "$(records sampled .taken)"
    run -0 jobs_on qemu "kprof startclr -c 50000; record $split 100; kprof stop"
    holds "$output" "kprof's histogram misses split"
}

@test "a program starts and stops it, under stat and under record" {
    for job in "emulator stat" "qemu stat" "emulator record" "qemu record"; do
        baremeter "${job#* }" --target "${job% *}" "$(program kprof_calls.c)" \
            'startclr --text task' first stop second start third >errors
        same "$(<errors)" ""
        same "$(busy)" "first third"
        # The job's own clock ran through all three.
        [[ $job == *record ]] || records result '.values[0].value' |
            jq -e --argjson two "$(records kprof .ns)" '. / $two | . > 1.45 and . < 1.55'
    done
}

@test "it covers every thread" {
    baremeter stat --cpus 2 "$(program kprof_calls.c)" 'startclr --text task' threads
    share_is self first 0.5
    share_is self second 0.5
}

@test "with a PMU it sees code that runs with interrupts off, which the timer cannot" {
    job="stat --ring 0 $(program kprof_calls.c) first masked"
    jobs_on emulator "kprof startclr --text task; $job"
    same "$(busy)" "first masked"
    jobs_on emulator "kprof startclr --text task -e cpu-clock; $job"
    same "$(busy)" first
}

@test "opstart and opstop log backtraces, from a job file and from a program" {
    loop="stat $(program call_loop.c)"
    jobs_on emulator "kprof opstart -c 20000; kprof startclr -c 20000; $loop; kprof opstop; $loop"
    same "$(records samples .job)" 3
    baremeter report --format folded | grep 'main;churn;munmap;.*;space_unmap'
    same "$(profile ".samples > 1.9 * $(records sampled .taken)")" true

    baremeter stat --target qemu "$(program kprof_calls.c)" opstart first opstop second opstart third
    same "$(busy)" "first third"
}

@test "anything else is an error that lists the verbs" {
    verbs="startclr, start, stop, opstart and opstop"
    run -2 jobs_on emulator "kprof begin"
    holds "$output" "kprof has no verb 'begin': they are $verbs"
    run -2 baremeter kprof
    holds "$output" "$verbs"
    run -0 --separate-stderr baremeter record "$(program kprof_calls.c)" begin '' \
        $'start\nstop' --help opstart start 'start -c 5000'
    holds "${lines[0]}" "$verbs"
    holds "${lines[1]}" "$verbs"
    holds "$output" "opstart: the job logs samples of its own"
    holds "$output" "give options to startclr"
    run -0 "$(program kprof_calls.c)" start
    holds "$output" "run the program with baremeter"
}

@test "cells saturate, the last bucket is whole, and the first two leave cells 0 and 1 alone" {
    jobs_on emulator "kprof startclr; stat $(program split.c) 1"
    # 33 bytes of text. Its five buckets have 10, 20, 30, 0 and 40 samples, and 100 are outside.
    made='if .type == "kprof" then . + {start: "0x1000", end: "0x1021", outside: 100, ns: NS,
        columns: {bucket: "eJxjZWACAgZGJmYWAACSABg=", samples: "eJxjZRABAkYmZgYWAAK0AGA="}}
        else . end'
    rewrite "${made/NS/200000000}" <baremeter.log >small.log
    same "$(cells small.log | xargs)" "200 100 60 0 40"
    rewrite "${made/NS/9000000000000001}" <baremeter.log >vast.log
    same "$(cells vast.log | xargs)" "4294967295 4294967295 2700000000 0 1800000000"
}
