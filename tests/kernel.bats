#!/usr/bin/env bats
# What a task may do to the kernel, and gets from it.
# shellcheck disable=SC2154 # `run` sets stderr

load helpers

@test "files, memory, time and bad pointers answer as Linux does" {
    printf 0123456789 >given
    baremeter exec --file given "$(program linux_calls.c)" >ours
    "$(program linux_calls.c)" | diff - ours
}

@test "each bad end is named with its cause and address, and the next job still runs" {
    bad=$(program misbehave.c)
    for way in store trap hang starve recurse abort ask; do echo "record $bad $way"; done >list.jobs
    echo "exec /bin/busybox echo alive" >>list.jobs
    run -1 --separate-stderr baremeter run --timeout 0.2 --memory 64M list.jobs
    same "$output" alive
    same "$(records exit .how | xargs)" \
        "faulted faulted timeout out-of-memory faulted signalled exited exited"
    same "$(records exit 'select(.job == 1) | "\(.cause) \(.address)"')" "page fault on write 0x1234"
    same "$(records exit 'select(.job <= 3).ip' | addr2line -fe "$bad" | sed -n 'p;n' | xargs)" \
        "store trap hang"
    holds "$stderr" "invalid opcode"
    holds "$stderr" "timed out after 0.2 s"
    holds "$stderr" "ran out of memory: it was refused"
    holds "$stderr" "got signal 6"
    holds "$stderr" "exited with status 3"
    same "$(grep -c 'asked for a socket' <<<"$stderr")" 1
}

@test "a task's memory all comes back when it ends" {
    for _ in 1 2 3 4; do echo "exec $(program memory.c) count"; done >list.jobs
    run -0 --separate-stderr baremeter run --memory 64M list.jobs
    # The monitor's heap may grow by a few pages; the page tables alone would be 20.
    ((lines[0] > 5000 && lines[1] - lines[3] < 16 && lines[3] - lines[1] < 16))
}

@test "a task that takes all memory leaves the monitor its own" {
    memory=$(program memory.c)
    echo "exec $memory print; record -g $memory recurse" >list.jobs
    run -0 --separate-stderr baremeter run --memory 64M list.jobs
    same "$(grep -c '^line ' <<<"$output")" 1000
    (($(records sampled .taken) > 100))
    baremeter report --format folded | grep -q 'branch;branch;branch'
}

@test "nor can it spend the monitor's on its lines, unread replies or texts of /proc" {
    printf "exec $(program memory.c) %s\n" line lines maps >list.jobs
    run -0 --separate-stderr baremeter run --memory 48M list.jobs
    same "$(records exit .code | xargs)" "0 0 0"
    holds "$stderr" "a line of over 16 MiB, or one that its memory cannot hold"
    holds "$stderr" "has no memory left for the monitor's replies"
}

@test "mappings, signals, timers, pipes and waits answer as Linux does" {
    for name in mappings signals pipes; do
        "$(program $name.c)" >>linux
        echo "exec $(program $name.c)" >>list.jobs
    done
    (($(wc -l <linux) > 100))
    for cpus in 1 3; do
        baremeter run --cpus $cpus --timeout 20 list.jobs | diff linux -
    done
}

@test "a forged signal frame costs the task at most, and gives it no privilege" {
    for part in vectors address ring; do echo "exec $(program forged_frame.c) $part"; done >list.jobs
    run -1 --separate-stderr baremeter run list.jobs
    same "$output" back
    same "$(records exit '"\(.how) \(.code)"' | paste -sd,)" "exited 0,signalled 11,faulted 11"
}

@test "AVX registers and the rounding mode survive samples and the monitor's turns" {
    run -0 --separate-stderr baremeter record -c 5000 --endpoint 16 "$(program vectors.c)"
    same "$output" "3000000 6000000 9000000 12000000, rounding kept"
    (($(records sampled .taken) > 1000))
}

@test "a static-pie program runs, with its functions named" {
    CFLAGS=-static-pie baremeter record -c 15000 "$ROOT/tests/programs/split.c"
    [[ $(records task .base) != 0x0 ]]
    shares_70_20_10
}

@test "a task starts, writes, reads and stops counters, and each misuse is an error" {
    for part in intel amd; do
        run -0 --separate-stderr baremeter exec --target emulator:$part "$(program counter_calls.c)"
        for answer in "absent: ENOENT" "beyond: EINVAL" "enable bit: EINVAL" "no ring: EINVAL" \
            "period 1: ERANGE" "period 2^40: ERANGE" "no endpoint: EBADF" "bad pointer: EFAULT" \
            "stop unstarted: ENOENT" "read unstarted: ENOENT" "three records: EINVAL" \
            "register: EPERM" "twice: EBUSY" "too wide: ERANGE" "destroy in use: EBUSY" \
            "munmap: -1" "destroy: ok"; do
            holds "$output" "$answer"
        done
        # 7,000,000 written, and a loop of 2,000,000.
        holds "$output" "thousands: 9000 by RDPMC, 9000 once stopped"
        holds "$output" "200 overflows, 8 taken, 192 lost, in sampled-"
    done
}

@test "50,000 random system calls neither crash the kernel nor show its memory" {
    echo "exec $(program random_calls.c) 1; exec $(program random_frames.c)
          exec /bin/busybox echo alive" >list.jobs
    run --separate-stderr baremeter run --memory 256M list.jobs
    [[ ${lines[0]} =~ ^50[0-9]{3}\ calls,\ [0-9]{4,}\ accepted,\ 0\ leaks$ ]]
    same "${lines[*]:1}" "2000 frames alive"
}

@test "a hermetic task has only the variables of --env, and a job's own win over those of run" {
    echo 'exec --hermetic --env A=1 --env A=2 --env "AB=x y=z" /bin/busybox env
          exec --hermetic /bin/busybox env' >list.jobs
    run -0 --separate-stderr baremeter run --env A=0 --env C= list.jobs
    same "$(grep -v ^BAREMETER_FD= <<<"$output" | paste -sd,)" "A=2,AB=x y=z,C=,C=,A=0"
    run -2 baremeter exec --env A /bin/busybox env
    holds "$output" "--env takes NAME=VALUE, not 'A'"
}

@test "--stack makes room for a frame that overflows the usual 8 MiB" {
    echo 'int main(void) { volatile char frame[20 << 20]; frame[0] = 0; return frame[0]; }' >deep.c
    run -1 baremeter exec deep.c
    holds "$output" "--stack gives it more"
    baremeter exec --stack 21M deep.c
    run -1 baremeter exec --stack 2G deep.c
    holds "$output" "the stack needs 2097152 KiB, more than is free (--memory"
}
