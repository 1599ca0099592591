#!/usr/bin/env bats
# The way of a sample, from the overflow to the report. Outputs are compared with the same
# program's on Linux, and shares with the loop counts in tests/programs/split.c.
# shellcheck disable=SC2154 # `run` sets stderr

load helpers
load reports

# Each profile of the log has samples, and accounts for every overflow.
none_lost() {
    same "$(records sampled '.taken > 0 and .lost == 0 and .taken == .overflows' | sort -u)" true
}

# instructions ROUNDS [PART]: what split retires in ring 3.
instructions() {
    baremeter stat --target "emulator:${2:-intel}" -e instructions:u -x, -o count.log \
        "$(program split.c)" "$1" 2>&1 | grep instructions | cut -d, -f1
}

@test "zlib's hot functions come from 10,000 samples, with none lost" {
    head -c 1000000 "$(x86_64-linux-gnu-gcc -print-file-name=libc.a)" >input
    run -0 --separate-stderr baremeter record -c 10000 --file input \
        "$BUILD/x86_64/examples/compress" input
    same "$output" "$("$BUILD/x86_64/examples/compress" input)"
    holds "$(grep -m1 % <<<"$stderr")" longest_match
    holds "$stderr" deflate_slow
    holds "$stderr" "emulated PMU"
    (($(records sampled .taken) >= 10000))
    none_lost
}

# shellcheck disable=SC2016 # $1 is awk's
@test "busybox's sha256sum, gzip, sort and awk give Linux's output while they are sampled" {
    seq 5000 | rev >F
    echo 'record -c 5000 --file F /bin/busybox sha256sum F
          record -c 5000 --stdin F /bin/busybox gzip
          record -c 5000 --file F /bin/busybox sort F
          record -c 5000 --file F /bin/busybox awk "{ sum += $1 } END { print sum }" F' >list.jobs
    baremeter run list.jobs >ours
    {
        sha256sum F
        /bin/busybox gzip <F
        /bin/busybox sort F
        /bin/busybox awk '{ sum += $1 } END { print sum }' F
    } | cmp - ours
    same "$(records sampled .job | paste -s)" $'1\t2\t3\t4'
    none_lost
}

@test "a C++ program throws and catches while it is sampled" {
    run -0 --separate-stderr baremeter record -c 5000 "$(program throws.cc)"
    same "$output" "2000 caught, 2000 unwound"
    holds "$stderr" _Unwind
    none_lost
}

@test "the 70/20/10 split holds on both vendors and on the timer, also at the loop's own period" {
    round=$(($(instructions 12) - $(instructions 11)))
    ((round > 10000))
    split=$(program split.c)
    echo "record -c 15000 $split; record -c $round $split" >list.jobs
    for target in emulator:intel=emulated emulator:amd=emulated qemu=timer; do
        baremeter run --target "${target%=*}" list.jobs
        same "$(records sampling .source | sort -u)" "${target#*=}"
        shares_70_20_10
    done
}

@test "without jitter, that period locks onto the loop" {
    round=$(($(instructions 12) - $(instructions 11)))
    baremeter record -e instructions:u --no-jitter -c "$round" "$(program split.c)"
    # Each of the 2,000 rounds has one sample, at the same place.
    same "$(baremeter report --format json | jq '.jobs[0].profiles[0].functions[0].self >= 1999')" true
}

@test "sampling leaves a task's user-mode count as it is, and never samples its own handler" {
    split=$(program split.c)
    echo "record -e instructions:u -c 777 $split 500; record -e instructions -c 1000 $split 500
          record -g -e instructions:u -c 3000 $split 500; stat -e instructions:k $split 500
          record -e instructions:u,branches:u -c 3000 $split 500" >list.jobs
    for part in intel amd; do
        baremeter run --target emulator:$part list.jobs
        same "$(records sampled 'select(.job != 2 and .index == null).total' | sort -u)" "$(instructions 500 $part)"
        # The kernel has the samples that its work for the task explains, and no others.
        explained=$(($(records result '.values[0].value') / 1000))
        sampled=$(profile '[.functions[] | select(.module == "kernel").self] | add' --job 2)
        echo "$sampled samples in the kernel, of $(profile .samples --job 2); $explained explained"
        ((explained > 0 && 2 * sampled >= explained && 2 * sampled <= 3 * explained + 6))
    done
}

@test "-n gives exactly that many samples, also where several CPUs take them" {
    baremeter record --cpus 4 -e instructions:u -c 1000 -n 3000 "$(program four_loops.c)"
    same "$(records sampled '[.taken, .overflows - .lost] | @csv') $(profile .samples)" "3000,3000 3000"
}

@test "an endpoint of 16 records loses none of 10,000 samples" {
    for target in emulator:intel emulator:amd qemu; do
        baremeter record --target $target --endpoint 16 -c 20000 -n 10000 builtin:spin
        same "$(records sampled '[.overflows, .taken, .lost, .outstanding <= 16] | @csv')" \
            10000,10000,0,true
    done
}

@test "taken and lost make up every period, however long the skid" {
    split=$(program split.c)
    echo "record -e branches:u -c 5000 --no-jitter $split 500; record -e instructions -c 5000 $split 500
          record -e branches:u,instructions:u -c 12000 --no-jitter $split 500" >list.jobs
    for part in intel,skid=20000 amd,skid=20000 amd-v2,skid=3000; do
        baremeter run --target emulator:$part list.jobs
        records sampled 'del(.tasks) | tojson'
        same "$(records sampled '.taken > 100 and .taken + .lost == .overflows' | xargs)" \
            "true true true true"
        same "$(records sampled 'select(.job != 2) |
            .overflows - (.total / (if .job == 1 then 5000 else 12000 end) | floor)' | xargs)" "0 0 0"
        same "$(records sampled 'select(.job == 2) | .overflows * 5000 / .total - 1 | fabs < 0.03')" true
        [[ $part != *20000 ]] || same "$(records sampled 'select(.job == 1) | .lost > .taken')" true
    done
}

@test "several events are sampled in one run, each with its period, and one that is absent is named" {
    split=$(program split.c)
    echo "record -c 15000 -e instructions:u -e cycles:u,branches/period=4000/u $split
          record -g -c 15000 -e instructions,cycles,r01cb $split; record -c 15000 -e cpu-clock,cycles:u $split" \
        >list.jobs
    for part in intel amd; do
        run -0 --separate-stderr baremeter run --target emulator:$part list.jobs
        holds "$stderr" "r01cb is not supported"
        same "$(records sampling '"\(.job).\(.index // 0):\(.period)"' | xargs)" \
            "1.0:15000 1.1:15000 1.2:4000 2.0:15000 2.1:15000 3.0:15000 3.1:15000"
        shares_70_20_10
    done
    run -2 baremeter record -e "$(printf 'branches,%.0s' {1..9})cycles" "$split"
    holds "$output" "these 10 events cannot all be sampled in one run"
}

@test "samples stay in memory until the end, and the log says when that was too small" {
    echo "record -g -n 20000 -c 2000 -e cycles:u builtin:spin; record -c 5000 --timeout 0.06 builtin:spin
          record -e cycles:u -c 100 -n 600000 builtin:spin" >list.jobs
    run -1 --separate-stderr baremeter run --memory 64M list.jobs
    same "$(records sampled '.early_drains > 0' | xargs)" "false false true"
    same "$(records note 'select(.text | test("drained in mid-run")).job')" 3
    # A task that is killed keeps what it had gathered.
    same "$(records exit .how | xargs)" "stopped timeout stopped"
    same "$(profile '.samples > 11000 and .samples == .overflows' --job 2)" true
    same "$(records sampled 'select(.job != 2).taken' | xargs)" "20000 600000"
    none_lost
}

@test "samples that wait take none of the task's lines of cache" {
    # Over 50,000 samples would fill these caches, and the buffer's 4,096 lines would miss twice.
    printf "record -e cache-misses:u/period=100000000/,instructions:u -c 400 %s $(program keeps_warm.c)\n" '' -g |
        baremeter run --target emulator:intel,llc=512K -
    same "$(records sampled 'select(.taken > 0).taken > 49000' | xargs)" "true true"
    same "$(records sampled 'select(.taken == 0).total / 4096 | round' | xargs)" "1 1"
}

@test "Ctrl-C is heard by a task that has gone to sleep, and its samples are kept" {
    env --default-signal=INT baremeter record -c 5000 /bin/busybox sleep 1000000 2>errors 3>&- &
    until grep -qs '"progress"' baremeter.log; do
        kill -0 $!
        sleep 0.05
    done
    kill -INT $!
    wait $!
    same "$(records exit .how)" stopped
    (($(profile .samples) >= $(records progress .samples | head -n 1)))
    none_lost
}

@test "a closed terminal ends a recording as Ctrl-C does, but not under nohup" {
    for hangup in default-signal:stopped ignore-signal:timeout; do
        rm -f baremeter.log
        env "--${hangup%:*}=HUP" baremeter record -c 1000000 --timeout 1.5 builtin:spin 2>errors 3>&- &
        until grep -qs '"progress"' baremeter.log; do
            kill -0 $!
            sleep 0.02
        done
        kill -HUP $!
        wait $! || [[ $hangup == *timeout ]]
        same "$(records exit .how)" "${hangup#*:}"
        (($(profile .samples) > 300))
    done
}

@test "threads go by their whole names, also when they share a CPU or change their names" {
    echo "record -c 10000 --name a-task-with-a-long-name $(program named_threads.c)
          record -c 10000 --task worker-number-2 $(program named_threads.c)
          record -c 10000 --task worker-n $(program named_threads.c)" | baremeter run -
    names() { records samples "select(.job == $1).threads[].name" | LC_ALL=C sort -u | xargs; }
    same "$(names 1)" "a-task-with-a-long-name renamed worker-number-1 worker-number-2"
    same "$(names 2)" worker-number-2
    same "$(names 3)" "worker-number-1 worker-number-2"
    # Each name has a loop of 3 million instructions.
    for name in a-task-with-a-long-name renamed worker-number-1 worker-number-2; do
        same "$(profile '.samples - 300 | fabs < 45' --job 1 --task $name)" true
    done
}

@test "--task keeps one task's samples, and the totals name both" {
    run -0 --separate-stderr baremeter perfmontest -c 10000 -n 100 --task pong
    same "$(cut -d' ' -f3 <<<"$output" | uniq -c | xargs)" "1 data 50 pong 1 data"
    same "$(records sampled '[.filtered, .tasks[][]] | @csv')" '50,"ping",50,"pong",50'
}

# boot LINE: what the image alone prints in stock QEMU.
boot() {
    timeout 200 qemu-system-x86_64 -kernel "$BUILD/baremeter-x86_64.bin" -serial stdio \
        -display none -nic none -no-reboot -append "end=reboot $1" </dev/null | tr -d '\r'
}

@test "the image alone prints a readable profile" {
    boot "" >serial
    holds "$(grep -v '^{' serial)" "Source: timer"
    holds "$(grep -m1 '%' serial)" seventy
    holds "$(<serial)" "End of the log: 1 job, no errors."
}

@test "perfmontest passes Barrelfish's rule on the raw stream, and report gives the same lines" {
    boot perfmontest >serial
    same "$(tail -n 1 serial)" "Perfmon Overflow data END"
    same "$(grep -cE '^PerfMon: [0-9a-f]+ (ping|pong)$' serial)" 10000
    same "$(records sampling .period serial)" 250000
    baremeter report --format barrelfish serial | cmp - <(grep -i ^perfmon serial)
}
