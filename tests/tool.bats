#!/usr/bin/env bats
# The host tool: bad input, and runs that end early.

load helpers
load reports

# refused PART ARG...: status 2, with PART in the sentence.
refused() {
    run -2 baremeter "${@:2}"
    holds "$output" "$1"
}

# Starts an endless profile, and waits for its first samples. Sets `tool` and `qemu`.
start_endless() {
    env --default-signal=INT baremeter record -c 10000 builtin:spin 2>errors 3>&- &
    tool=$!
    until grep -qs '"type":"samples".*"}' baremeter.log; do
        kill -0 $tool
        sleep 0.1
    done
    qemu=$(pgrep -P $tool)
}

@test "a program that cannot run here is refused with the remedy" {
    cp /bin/busybox riscv
    printf '\xf3' | dd of=riscv bs=1 seek=18 conv=notrunc status=none
    refused x86_64 record ./riscv
    head -c 5000 /bin/busybox >short
    refused cut record ./short
    printf '#!/absent/sh\n' >script
    refused "/absent/sh: No such file" record ./script
    printf '#!./script\n' >script
    refused "scripts without end" record ./script
    echo 'print(1)' >script
    refused "begins with #!" record ./script
    refused "--root takes a directory" exec --root script /bin/busybox
    refused "No such file" record ./absent
    echo 'int main(void) { return nothing; }' >broken.c
    refused "broken.c:1" record broken.c
    [[ ! -e baremeter.log ]]
}

@test "bad options are refused by name, and leave the earlier log" {
    baremeter exec /bin/busybox true
    cp baremeter.log earlier
    refused "'recrod'" recrod x
    refused --perod record --perod 5 /bin/busybox
    refused "whole number" record -c many /bin/busybox
    refused "power of two" record --endpoint 17 /bin/busybox
    refused "at most 256" record --cpus 257 /bin/busybox
    refused "at most 100000000" record -n 100000001 /bin/busybox
    refused "no target 'xen'" record --target xen /bin/busybox
    refused "intel-v4" record --target emulator:pentium /bin/busybox
    refused "too short" record -c 1 /bin/busybox
    cmp earlier baremeter.log
    refused "no boot option 'colour'" exec --boot colour=red /bin/busybox true
    refused "off or force" exec --boot pmu=of /bin/busybox true
    refused "started nothing" exec --memory 18446744073709551615 /bin/busybox true
}

@test "input that does not end, or is over a limit, is refused" {
    refused "/dev/zero does not end" exec --file /dev/zero /bin/busybox true
    refused "does not end" exec --stdin - /bin/busybox true </dev/urandom
    refused /dev/zero list --events /dev/zero
    truncate -s 1025M large
    refused "at most 1 GiB" exec --file large /bin/busybox true
}

@test "standard input is read from where it stands, and a pipe can be a file" {
    printf 'taken\nleft\n' >lines
    same "$({ read -r _ && baremeter exec --stdin - /bin/busybox head; } <lines)" left
    same "$(baremeter exec --stdin <(seq 50000) /bin/busybox tail -n 1)" 50000
}

@test "-o replaces none of the inputs, nor what standard output was added to" {
    cp /bin/busybox .
    echo 'int main(void) { return 0; }' | tee a.c >b.c
    echo 'exec ./busybox true' >list.jobs
    refused "would overwrite" exec -o busybox ./busybox true
    refused "would overwrite" exec -o ./a.c a.c
    refused "would overwrite" exec -o a.c --file a.c ./busybox true
    refused "would overwrite" bench -o b.c a.c b.c
    refused "would overwrite" run -o list.jobs list.jobs

    echo precious >all
    baremeter exec -o /dev/stdout ./busybox true >>all
    same "$(<all.old)" precious
    baremeter report all
}

@test "a source compiles if SIGCHLD came ignored, or if a comment speaks of _start" {
    printf '/* libc has _start */\n.globl main\nmain: xor %%eax, %%eax\nret\n' >plain.S
    env --ignore-signal=CHLD baremeter exec plain.S
}

@test "a signal during compilation leaves nothing in TMPDIR" {
    mkdir scratch
    touch a.c
    # shellcheck disable=SC2016 # the compiler's parent
    TMPDIR=$PWD/scratch CC='sh -c "kill \$PPID"' run -143 baremeter exec a.c
    rmdir scratch
}

@test "with --qemu, auto does not give that QEMU the emulator's device" {
    run -0 baremeter exec --qemu qemu-system-x86_64 /bin/busybox true
    holds "$output" "target qemu"
}

@test "a habit from perf is refused with what to do instead" {
    refused "-c PERIOD" record -F 999 /bin/busybox
    refused "-c PERIOD" record --freq=999 /bin/busybox
    refused "name the PROGRAM" record -ag /bin/busybox
    refused "name the PROGRAM" stat -p 1
    refused "leave out 'fp'" record --call-graph fp /bin/busybox
    refused "report saved.log" report -i perf.data
    refused "--callers FUNCTION" report -g
    refused "shows self, and total" report --no-children
    refused "see baremeter report --help" report --inputs
    refused "report --format perf-script" script
    refused "options follow the command" --target qemu stat /bin/busybox
}

@test "with --hermetic, a program that fails without a file of its arguments is pointed to --file" {
    echo text >input
    run -1 baremeter stat --hermetic -r 2 /bin/busybox cat input
    same "$(grep -c 'try --file input' <<<"$output")" 1
    run -1 baremeter exec --hermetic --file input /bin/busybox grep absent input
    [[ $output != *--file* ]]
}

@test "a job file names the line of a mistake before anything boots" {
    printf '# first\nexec /bin/busybox true\n\nrecord --nonsense x\n' >list.jobs
    refused jobs:4 run list.jobs
    refused "the word after it" run - <<<'baremeter exec /bin/busybox true'
    yes 'exec builtin:spin' | head -n 100001 >list.jobs
    refused 100,000 run list.jobs
}

@test "a job file reads the same with CRLF, a byte-order mark or UTF-16" {
    printf '# café\nexec /bin/busybox \\\n  echo "a  b" é;exec /bin/busybox echo "#2" # no\n' >plain
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain; } >notepad
    sed 's/$/\r/' plain | iconv -t UTF-16 >unicode
    for file in plain notepad unicode; do
        run -0 --separate-stderr baremeter run $file
        same "$output" $'a  b é\n#2'
    done
}

@test "a task's output arrives byte for byte, and the log before becomes .old" {
    head -c 300000 /bin/busybox >'a file'
    baremeter exec --file 'a file' /bin/busybox cat 'a file' | cmp - 'a file'
    cp baremeter.log first
    baremeter exec --stdin - /bin/busybox cat <'a file' >copy
    cmp copy 'a file'
    cmp first baremeter.log.old
}

@test "Ctrl-C ends a recording with all its samples, and leaves no QEMU" {
    start_endless
    kill -INT "$tool"
    wait "$tool"
    [[ ! -e /proc/$qemu ]]
    holds "$(<errors)" "spin was interrupted"
    holds "$(grep -m1 % errors)" seventy
    same "$(records exit .how)" stopped
    same "$(baremeter report --format json | jq '.whole and
        (.jobs[0].profiles[0] | .samples == .overflows)')" true
}

# interrupt JOBS: presses Ctrl-C once the log is being saved. Sets `code`.
interrupt() {
    echo "$1" >my.jobs
    rm -f baremeter.log
    env --default-signal=INT baremeter run my.jobs >/dev/null 2>errors 3>&- &
    until [[ -e baremeter.log ]]; do
        kill -0 $!
        sleep 0.1
    done
    kill -INT $!
    code=0
    wait $! || code=$?
}

@test "after Ctrl-C no other job runs, and the log says so" {
    interrupt 'record -c 10000 builtin:spin; exec builtin:spin; exec builtin:spin'
    same "$code" 1
    holds "$(<errors)" "interrupted, so 2 more jobs did not run"
    same "$(records job .command) $(records end .status)" "record 1"
}

@test "Ctrl-C ends a recording that takes no samples too, and cuts the log of another job" {
    interrupt 'record -e instructions:k builtin:spin'
    same "$code $(records exit .how)" "0 stopped"
    interrupt 'exec /bin/busybox yes'
    same "$code" 1
    holds "$(<errors)" "baremeter: interrupted"
    run -1 baremeter report
    holds "$output" cut
}

@test "a reader that leaves early cuts no log, but ends a task that prints for ever" {
    baremeter record -n 20000 -c 5000 builtin:spin 2>&1 | head -n 1
    run -0 baremeter report
    holds "$output" "20000 samples"
    same "$(baremeter exec /bin/busybox yes | head -n 1)" y
}

@test "a killed QEMU is named, and the earlier log is kept" {
    baremeter exec /bin/busybox true
    cp baremeter.log earlier
    start_endless
    kill -KILL "$qemu"
    wait "$tool" || code=$?
    same "${code:-0}" 1
    holds "$(<errors)" "killed by signal 9"
    cmp earlier baremeter.log.old
}

@test "a panic of the kernel is quoted, and a task that prints the same words is no panic" {
    run -1 baremeter exec --boot "save=$(printf %05000d 0)" /bin/busybox true
    holds "$output" $'the kernel panicked. Its last words:\n  baremeter: panic: the command line'
    # More than a pipe holds, so the tool must go on reading after the first line.
    { echo 'baremeter: panic: not really' && seq 30000; } >words
    for text in on off; do
        baremeter exec --boot text=$text --file words /bin/busybox cat words >copy
        cmp words copy
        run -1 grep -a '^baremeter: panic' baremeter.log
    done
}

@test "a full disk is named, and the earlier log is kept" {
    run -1 baremeter exec -o /dev/full /bin/busybox true
    holds "$output" "No space left on device"
    baremeter exec /bin/busybox true
    cp baremeter.log earlier
    env --default-signal=INT baremeter record -c 10000 builtin:spin 2>errors 3>&- &
    tool=$!
    until pgrep -P $tool qemu >/dev/null; do sleep 0.02; done
    prlimit --pid $tool --fsize=50000
    wait "$tool" || code=$?
    same "${code:-0}" 1
    holds "$(<errors)" "the earlier log is baremeter.log.old"
    cmp earlier baremeter.log.old
}

@test "where the emulator cannot be built, it says why and auto goes on with qemu" {
    export XDG_CACHE_HOME="$PWD/no room"
    refused "cannot be built" exec --target emulator /bin/busybox true
    run -0 baremeter record -n 100 builtin:spin
    holds "$output" "source timer"
    holds "$output" "try --target emulator"
}

@test "doctor and serve list no option that they would ignore" {
    for command in doctor serve; do
        run -0 baremeter $command --help
        [[ $output == *Usage:* && $output != *--output* ]]
    done
    refused --silence serve --silence 5
    baremeter doctor --target qemu --memory 2G
}

@test "every command's help has an example, and fits 80 columns" {
    fits 80 "$(baremeter help)"
    mapfile -t commands < <(baremeter help | sed -En '/^Commands/,/^$/s/^  ([a-z]+).*/\1/p')
    ((${#commands[@]} > 8))
    for command in "${commands[@]}"; do
        run -0 baremeter "$command" --help
        [[ $(tail -n 2 <<<"$output") == $'Example:\n  baremeter '*"$command"* ]]
        fits 80 "$output"
    done
}

@test "a message is folded on a terminal, and is one line in a file" {
    run -2 baremeter report --format nope
    same "${#lines[@]}" 1
    folded=$(on_terminal 40 report --format nope)
    fits 40 "$folded"
    same "$(tr -s '\n ' ' ' <<<"$folded")" "$output "
}
