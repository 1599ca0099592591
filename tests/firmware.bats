#!/usr/bin/env bats
# What a real PC does to the kernel, as far as stock QEMU can show it.

load helpers

# boot LINE [ARGUMENT...]: four CPUs that show no hypervisor. QEMU's monitor reads standard input.
boot() {
    timeout 200 qemu-system-x86_64 -accel tcg -cpu Haswell,-hypervisor -smp 4 -nodefaults \
        -display none -no-reboot -monitor stdio -serial file:baremeter.log \
        -kernel "$BUILD/baremeter-x86_64.bin" -append "$1" "${@:2}" >/dev/null
}

await() {
    timeout 200 sh -c "until grep -aqs '$1' baremeter.log; do sleep 0.1; done"
}

@test "without a hypervisor each CPU compares its TSC with CPU 0's, and equal ones are left alone" {
    # QEMU gives all of them one clock.
    boot "end=reboot exec --timeout 0.01 builtin:spin" </dev/null
    same "$(records log '[.machine.hypervisor, (.cpus | length), .machine.ticks_realigned] | @csv')" \
        '"none",4,'
}

@test "a machine check on every CPU stops the machine with one message" {
    # Bank 1 is valid, uncorrected, enabled and corrupt (Intel SDM vol. 3B, IA32_MCi_STATUS).
    {
        await '"type":"task"'
        echo "mce -b 0 1 0xb200000000000000 0x5 0 0"
        await 'reports an error'
        echo quit
    } | boot "exec --timeout 200 builtin:spin"
    same "$(grep -ac 'panic' baremeter.log)" 1
    grep -aq '^baremeter: panic: machine check on CPU [0-3] at 0x[0-9a-f]*: the' baremeter.log
    same "$(records exit .how)" ""
}

@test "the kernel and the monitor end the boot options at the same place" {
    for gap in ';' ' ' $'\t'; do
        boot "end=reboot pmu=off${gap}record -n 1 builtin:spin" -smp 1 </dev/null
        same "$(records log '.cpus[0].pmu.why_not')" "the boot option pmu=off was given"
        same "$(records end .status)" 0
    done
}

@test "Linux's arguments from a board's firmware are skipped, and a lone unknown key is not" {
    boot "coherent_pool=1M 8250.nr_uarts=1 numa=fake=2 console=ttyS0,115200 rootwait end=reboot \
pmu=off record -n 1 builtin:spin" -smp 1 </dev/null
    holds "$(records note .text)" "5 of the boot arguments are taken for Linux's, and skipped"
    same "$(records log '.cpus[0].pmu.why_not')" "the boot option pmu=off was given"
    same "$(records job .line) $(records end .status)" "record -n 1 builtin:spin 0"
    boot "numa=fake=2 end=reboot record -n 1 builtin:spin" -smp 1 </dev/null
    holds "$(records note .text)" "there is no boot option 'numa'"
}

@test "the boot trial ends although each overflow comes before any progress" {
    run timeout 100 baremeter list --target emulator:amd,smi=2 cycles
    same "$(records log .source)" emulated
}

@test "a task's memory is on the NUMA node of its CPU, which the log names" {
    cp "$(program physical.c)" physical
    cpio --quiet -o -H newc <<<physical >files.cpio
    # shellcheck disable=SC2054
    boot "end=reboot exec --ring 0 physical; exec --ring 0 --cpu 3 physical" -initrd files.cpio \
        -m 512 -smp 4,sockets=2 -object memory-backend-ram,id=low,size=256M -object memory-backend-ram,id=high,size=256M \
        -numa node,memdev=high,cpus=2-3 -numa node,memdev=low,cpus=0-1 </dev/null
    same "$(records log '[.cpus[].node] | @csv')" 1,1,0,0
    same "$(records log '.machine.node_bytes | map_values(. / 1048576 | round) | tojson')" '{"0":256,"1":256}'
    same "$(baremeter report --format output | awk '{ print int($1 / 256) }' | xargs)" "1 0"
}

@test "a counter that never counts is left out with a note, and the others take its events" {
    run -0 baremeter stat --target emulator:intel,dead=2 -e r00c4,r00c4:u,r00c4:uk "$(program sum_below.c)" 100
    same "$(records log '.cpus[0].pmu | [.reserved, .counters[:3]] | tojson')" '[[1],[0,2,3]]'
    holds "$(records note .text)" "counter 1 counted nothing at boot"
    same "$(grep -cE '^ *[1-9][0-9,]* +r00c4' <<<"$output")" 3
}

@test "with input=off, as in a signed image, nothing from the serial port has any effect" {
    for input in on off; do
        yes '!!!!' | timeout 100 qemu-system-x86_64 -accel tcg -icount shift=0 -nodefaults -display none \
            -no-reboot -serial stdio -kernel "$BUILD/baremeter-x86_64.bin" \
            -append "end=reboot text=off input=$input record --timeout 0.7 builtin:spin" >$input.log
    done
    [[ $(records exit .how on.log) =~ ^[a-z]+$ && $(records exit .how on.log) != timeout ]]
    same "$(records exit .how off.log)" timeout
}
