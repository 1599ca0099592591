#!/usr/bin/env bats
# The serial service and its two targets, over a pty. Expected outputs come from arithmetic and
# from the same programs on Linux; expected counts from the emulator booted directly.
# shellcheck disable=SC2154 # run sets $stderr, and measure sets $sent

load helpers
load serial/helpers

# Where the kernel is not the subject, the monitor serves as a Linux process.
HOST=$(uname -m)
MONITOR=$BUILD/$HOST/monitor.elf

# The only child of a process.
descendant() {
    xargs <"/proc/$1/task/$1/children"
}

@test "ten jobs run on one boot with right results, while bytes are dropped and flipped" {
    boot 500
    sum=$(program sum_below.c) split=$(program split.c)
    head -c 5000 /dev/urandom >random
    seq 2000 | rev >lines
    cat >my.jobs <<END
exec $sum 1000
stat -e instructions:u $split 10
record -c 10000 $split 600
exec --stdin random $(program copy_input.c)
stat -e instructions:u $split 20
exec $sum 65536
END
    baremeter run --target serial:tty -o first.log my.jobs >ours
    { echo 499500 && cat random && echo 2147450880; } | cmp - ours
    LOG=first.log shares_70_20_10
    baremeter run --target emulator -o direct.log my.jobs >/dev/null
    same "$(records result '.values[0].value' first.log)" "$(records result '.values[0].value' direct.log)"

    # The other four are commands of their own, to the same boot.
    for n in 3 30 300; do
        same "$(baremeter exec --target serial:tty "$sum" $n)" $((n * (n - 1) / 2))
    done
    baremeter exec --target serial:tty --stdin lines "$(program copy_input.c)" | cmp - lines
    baremeter report first.log >/dev/null
    same "$(grep -o . tty.harm | LC_ALL=C sort -u | xargs)" "D F d f"
}

@test "a one-line edit sends under 40 KB, an unchanged program nothing, and names still resolve" {
    boot 0
    cp "$ROOT/tests/programs/split.c" edit.c
    measure baremeter exec --target serial:tty edit.c 1
    ((sent < 100000))
    sed -i 's/^    return 0;/    __builtin_printf("%d arguments\\n", argc);\n&/' edit.c
    measure baremeter exec --target serial:tty edit.c 1
    same "$output" "2 arguments"
    # The worst kind: it links printf in. That is 25 KB with glibc 2.36, and 33 KB with 2.41.
    ((sent < 40000))
    measure baremeter record --target serial:tty -c 10000 edit.c 600
    ((sent < 2000))
    shares_70_20_10

    # Only 7-bit text, and no escape character of ipmitool, ssh or a console server.
    same "$(tr -d '%-{\n' <tty.sent | wc -c)" 0
}

@test "each of two commands to one boot gets its stacks" {
    boot 0
    tree=$(program call_tree.c -fomit-frame-pointer -Wl,--eh-frame-hdr)
    for _ in 1 2; do
        baremeter record --target serial:tty -g -c 10000 "$tree" 200
        holds "$(baremeter report --format folded)" 'call_tree;main;descend;descend;'
    done
}

@test "a task gets the file that it opens and no other, and --keep brings one back" {
    boot 0
    printf 0123456789 >given && echo private >beside
    run -0 --separate-stderr baremeter exec --target serial:tty --keep scratch "$(program linux_calls.c)"
    holds "$output" 0x23456789
    holds "$stderr" "the machine got 1 file that the jobs open:"$'\n'"        10  $(pwd -P)/given"
    same "$(<scratch) $(<given)" "data 0123456789"
}

@test "a person can type help and jobs, with corrections, and the capture is a log" {
    boot 0
    cat tty >screen 3>&- &
    await screen 'baremeter> '
    printf 'help\r' >./tty
    await screen 'For example'
    holds "$(<screen)" "  record "
    printf 'frobnicate\r\n' >./tty
    await screen 'no such job'
    printf 'junk\025record -c 10000 -n 2000 builtin:spn\177in\r' >./tty
    await screen 'Share '
    printf '\033[A\r' >./tty
    until (($(grep -ac 'End of the log' screen) == 3)); do sleep 0.1; done
    printf 'files\r' >./tty
    await screen 'no files yet'
    kill $!
    LOG=screen shares_70_20_10
    same "$(tr -d '\r' <screen | records job .line - | tail -2 | uniq)" "record -c 10000 -n 2000 builtin:spin"
}

@test "a silent job ends the run with a cut log, and the machine serves again after it" {
    boot 0
    baremeter exec --target serial:tty "$(program misbehave.c)" || true
    run -1 baremeter exec --target serial:tty --silence 4 --timeout 8 "$(program misbehave.c)" hang
    holds "$output" "printed nothing for 4 s"
    run -1 baremeter report
    holds "$output" "cut"
    same "$(baremeter exec --target serial:tty "$(program sum_below.c)" 5)" 10
}

@test "Ctrl-C ends an endless profile with all its samples, and the next command needs no reboot" {
    boot 0
    baremeter record --target serial:tty -c 10000 "$(program misbehave.c)" hang 2>errors 3>&- &
    await baremeter.log '"samples"'
    kill -TERM $!
    wait $!
    holds "$(<errors)" "misbehave was interrupted"
    same "$(baremeter report --format json | jq '.whole and
        (.jobs[0].profiles[0] | .samples == .overflows)')" true
    baremeter record --target serial:tty -n 10 builtin:spin
}

@test "a machine that resets in a job is named, and runs the next once it is back" {
    boot 0
    echo "exec --ring 0 $(program reset.c); exec $(program sum_below.c) 5" >my.jobs
    run -1 --separate-stderr baremeter run --target serial:tty my.jobs
    holds "$stderr" "job 1: the machine is back at its prompt"
    same "$output" 10
}

@test "a panic ends the wait, and is quoted" {
    plug 0 sh -c "$MONITOR serve; echo 'baremeter: panic: a test'; exec sleep 200"
    baremeter exec --target serial:tty --timeout 100 "$(ARCH=$HOST program misbehave.c)" hang 2>errors 3>&- &
    await errors 'target serial'
    kill "$(descendant "$(descendant "$(descendant "$CABLE")")")" # timeout, bad_line, sh, monitor
    status=0 && wait $! || status=$?
    same $status 1
    holds "$(<errors)" "the machine has stopped"
    holds "$(<errors)" "panic: a test"
}

@test "cmd gives its command a terminal, ends its input, and keeps its arguments out of the log" {
    cat >console <<END
#!/bin/sh
[ -t 0 ] && [ -t 1 ] && [ "\$2" = "a secret" ] || exit 1
echo '[SOL Session operational.  Use ~? for help]'
"$MONITOR" serve
echo closed >result
END
    chmod +x console
    run -0 --separate-stderr baremeter exec --target 'cmd:./console -P "a secret"' \
        "$(ARCH=$HOST program sum_below.c)" 100
    same "$output $(<result)" "4950 closed"
    holds "$(records job .line)" "exec --target cmd:./console /"
}

@test "Ctrl-C ends a recording whole on a cmd target, whose command does not hear it" {
    hang=$(ARCH=$HOST program misbehave.c)
    env --default-signal=INT baremeter record --target "cmd:$MONITOR serve" "$hang" hang 2>errors 3>&- &
    await errors 'target cmd'
    sleep 1
    (($(sed -n 's/^SigBlk:\t/0x/p' "/proc/$(descendant $!)/status") & 2))
    kill -INT $!
    wait $!
    same "$(records exit .how) $(records end .status)" "stopped 0"
}

@test "a terminal gets a progress bar" {
    script -qec "baremeter exec --target 'cmd:$MONITOR serve' $(ARCH=$HOST program sum_below.c)" screen
    holds "$(<screen)" "sum_below [######"
}

@test "the machine keeps at most 32 files of earlier runs" {
    plug 0 "$MONITOR" serve
    for n in {1..40}; do echo "$n" >"f$n" && options+=(--file "f$n"); done
    copy=$(ARCH=$HOST program copy_input.c)
    baremeter exec --target serial:tty "${options[@]}" "$copy"
    run -0 baremeter exec --target serial:tty --stdin ./f1 "$copy"
    same "${lines[-1]}" 1
    [[ $output != *sent* ]]
    run -0 baremeter exec --target serial:tty --stdin f2 "$copy"
    holds "$output" "sent 1 file"
    same "${lines[-1]}" 2
}

@test "what is no serving machine gets only knocks, and a boot menu not even those" {
    plug 0 sh -c 'echo "login: "; exec sleep 60'
    run -1 baremeter stat --target serial:tty --silence 1 builtin:spin
    holds "$output" "found no serving machine on tty"
    [[ $(<tty.sent) =~ ^(%%%%)+$ ]]

    cat >menu <<'END'
#!/bin/sh
while printf '\033[20;1HBooting in 5s'; do sleep 0.2; done &
cat >keys
kill $!
END
    chmod +x menu
    run -1 baremeter stat --target cmd:./menu --silence 3 builtin:spin
    holds "$output" "Booting in 5s"
    [[ $(<keys) =~ ^(%%%%){1,3}$ ]] # six, had it gone on knocking
}

@test "a wrong line is refused with the cause" {
    touch plain
    run -2 baremeter stat --target serial:absent builtin:spin
    holds "$output" "absent: No such file"
    run -1 baremeter stat --target serial:plain builtin:spin
    holds "$output" "plain is no serial port"
    run -2 baremeter stat --target serial:plain --baud 12345 builtin:spin
    holds "$output" "no standard rate"
    run -2 baremeter stat --target serial:plain --cpus 2 builtin:spin
    holds "$output" "already booted"
    run -2 baremeter stat --target cmd:absent builtin:spin
    holds "$output" "no program 'absent'"
    run -1 baremeter stat --target 'cmd:echo SOL payload disabled' builtin:spin
    holds "$output" "SOL payload disabled"
    run -2 baremeter serve
    holds "$output" "a job for a real machine"

    plug 0 sleep 60
    run -1 flock tty baremeter stat --target serial:tty builtin:spin
    holds "$output" "in use by another program"
}
