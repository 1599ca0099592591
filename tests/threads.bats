#!/usr/bin/env bats
# Threads, on CPUs of their own or sharing them. The programs' comments derive their answers.
# shellcheck disable=SC2154 # `run` sets stderr

load helpers

@test "1, 2, 8 and 64 CPUs boot, and each runs a thread" {
    for cpus in 1 2 8 64; do
        run -0 --separate-stderr baremeter exec --cpus $cpus "$(program threads.c)" fill
        same "$output" "$cpus CPUs, total $((300 * cpus * (cpus - 1) / 2))"
        same "$(records log '[.cpus[].pmu.name] | [length, unique[]] | @csv')" "$cpus,\"intel-v4\""
    done
}

@test "the log has the topology, with sparse APIC IDs" {
    baremeter exec --cpus 12 --qemu-args "-smp 12,sockets=2,cores=3,threads=2" /bin/busybox true
    same "$(records log '.cpus[] | "\(.hardware_id):\(.package).\(.core).\(.thread)"' | xargs)" \
        "0:0.0.0 1:0.0.1 2:0.1.0 3:0.1.1 4:0.2.0 5:0.2.1 8:1.0.0 9:1.0.1 10:1.1.0 11:1.1.1 12:1.2.0 13:1.2.1"
}

@test "threads move, outlive main, and all stop at a fault or a timeout" {
    threads=$(program threads.c)
    echo "exec $threads move; exec $threads leave; exec $threads unmap
          exec --timeout 0.3 $threads hang; exec $threads exceed; exec $threads fill" >list.jobs
    for target in emulator:intel,x2apic emulator:amd; do
        run -1 --separate-stderr baremeter run --target $target --cpus 4 list.jobs
        same "$output" "errors 0, on 2 1 3, then EINVAL
outlived main, ETIMEDOUT
255 threads wait
4 CPUs, total 1800"
        same "$(records exit .how | xargs)" "exited exited faulted timeout exited exited"
    done
}

@test "16 threads share one CPU, and 20 runs give each the same counts and switches" {
    for _ in {1..20}; do echo "exec $(program threads.c) share"; done >list.jobs
    run -0 --separate-stderr baremeter run list.jobs
    same "${#lines[@]}" 320
    same "$(sort <<<"$output" | uniq -c | awk '{ print $1 }' | uniq)" 20
    for n in {1..16}; do
        read -r number thousands preemptions _ <<<"${lines[n - 1]}"
        same "$number $thousands" "$n $((2000 + 100 * n))"
        ((preemptions > 0))
    done
}

@test "the kernel's counts repeat too, whatever ran before" {
    job="stat -x, -e instructions:k $(program threads.c) exceed"
    echo "$job; exec $(program pipes.c); $job; record -g $(program split.c) 10; $job" >list.jobs
    baremeter run list.jobs 2>&1 | grep instructions:k >counts
    same "$(cut -d, -f1 counts | uniq -c | awk '{ print $1, ($2 > 100000) }')" "3 1"
}

@test "a thread's time is its own, follows it and stands still in a sleep" {
    run -0 --separate-stderr baremeter exec "$(program threads.c)" time
    same "$output" "second thread starts at 0 ms, a sleep takes 0 ms, by its id 20 ms, children 0 ms"
    run -0 --separate-stderr baremeter exec --cpus 3 "$(program threads.c)" pin
    same "$output" "time went on, and the sleeper was pinned while it slept"
}

@test "many threads' stacks leave a program memory" {
    run -0 --separate-stderr baremeter exec --memory 256M "$(program threads.c)" many
    same "$output" "there is room"
}

@test "starting and joining a thread counts under 20,000 instructions" {
    threads=$(program threads.c)
    echo "stat -x, -e instructions $threads none; stat -x, -e instructions $threads one" >list.jobs
    mapfile -t counts < <(baremeter run list.jobs 2>&1 | awk -F, '$3 == "instructions" { print $1 }')
    ((counts[1] - counts[0] > 1000 && counts[1] - counts[0] < 20000))
}

@test "four threads' samples split as their loops do, each on its own CPU, with none lost" {
    for part in intel amd; do
        baremeter record --target emulator:$part --cpus 4 -e instructions:u -c 10000 --endpoint 64 \
            "$(program four_loops.c)"
        shares one=0.1 two=0.2 three=0.3 four=0.4
        same "$(baremeter report --by cpu | grep -c %)" 4
    done
}

@test "a thread on another type of core gets a warning, since its events are not counted" {
    run baremeter stat --target emulator:intel-hybrid-v6 --cpus 2 -e r81d0 "$(program threads.c)" one
    holds "$output" "a thread runs on CPU 1, of another core type than CPU 0"
}

@test "--cpu runs a job there, and a CPU that is not there is refused" {
    baremeter record --target emulator:intel-hybrid-v6 --cpus 2 --cpu 1 -c 15000 "$(program split.c)"
    same "$(records task .cpu)" 1
    same "$(records log '.cpus[] | [.core_type, (.pmu.counters | length)] | @csv' | xargs)" \
        "64,10 32,8"
    shares_70_20_10
    run -2 baremeter exec --cpus 2 --cpu 2 /bin/busybox true
    holds "$output" "no CPU 2"
}
