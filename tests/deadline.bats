#!/usr/bin/env bats
# With deadline=, the machine always resets by itself. Guest time is a count of instructions here,
# and leaps over sleeps.

load helpers

# boot LINE ARGUMENT...: with the program `wreck`, until the machine resets. A hang fails.
boot() {
    cp "$(program wreck.c)" wreck
    cpio --quiet -o -H newc <<<wreck >files.cpio
    timeout 100 qemu-system-x86_64 -accel tcg -icount shift=0,sleep=off -machine q35 -nodefaults \
        -global ICH9-LPC.noreboot=off \
        -display none -no-reboot -serial file:baremeter.log -kernel "$BUILD/baremeter-x86_64.bin" \
        -initrd files.cpio -trace 'tco_timer_expired' -D trace -append "$1" "${@:2}"
}

@test "each job has the whole deadline, the watchdog is fed meanwhile, and a hang then resets" {
    # The chipset's timer resets after 1,227 s at the most.
    boot "deadline=1500 exec wreck sleep 1400; exec wreck sleep 1400; exec wreck sleep"
    same "$(records log .machine.watchdog) $(records 'done' .status | xargs)" "intel-tco 0 0"
    holds "$(tail -n 1 baremeter.log)" "panic: the deadline of 1500 s has passed"
    [[ ! -s trace ]]
}

@test "a recording that reaches the deadline keeps its samples, and the next job runs" {
    boot "end=reboot deadline=3 record -c 10000 wreck sleep; record -c 10000 wreck sleep 2"
    same "$(records 'done' .status | xargs) $(records exit .how | xargs)" "1 0 stopped exited"
    same "$(records exit 'select(.job == 1).ns / 1e9 | floor')" 3
    holds "$(records note .text)" "wreck was still running at the deadline of 3 s"
    same "$(records sampled 'select(.job == 1).taken > 0')" true
    same "$(records samples 'select(.job == 1).count')" "$(records sampled 'select(.job == 1).taken')"
}

@test "a panic resets at once" {
    boot "deadline=1000 exec --ring 0 wreck panic"
    holds "$(tail -n 1 baremeter.log)" "panic: machine check"
    [[ ! -s trace ]]
}

@test "a hang with interrupts off is ended by the chipset's watchdog, or else by another CPU" {
    boot "deadline=30 exec --ring 0 wreck deaf"
    same "$(records job .line) $(grep -c tco_timer_expired trace)" "exec --ring 0 wreck deaf 2"
    boot "deadline=30 exec --ring 0 wreck deaf" -machine pc -smp 2
    same "$(records log '"\(.machine.watchdog) \(.cpus | length)"') $(records job .line)" "none 2 exec --ring 0 wreck deaf"
    same "$(records 'done' .status)" ""
}
