#!/usr/bin/env bats
# The stick's image on Bochs, whose CPUs, chipset and BIOS share no code with QEMU's.

load ../helpers
load ../usb/helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    image "record -n 300 -c 20000 builtin:spin; exec $(program sum_below.c) 100" \
        --boot end=poweroff --boot text=off
}

# on_bochs MODEL: it has no PMU, which the kernel must find out, whatever CPUID says.
on_bochs() {
    cp "$BATS_FILE_TMPDIR/usb.img" .
    truncate -s $((160 * 16 * 63 * 512)) usb.img
    printf '%s\n' "cpu: model=$1, ips=50000000, reset_on_triple_fault=0, ignore_bad_msrs=0" \
        'memory: guest=256, host=256' 'display_library: term' 'clock: sync=none' 'boot: disk' \
        'ata0-master: type=disk, path=usb.img, cylinders=160, heads=16, spt=63' \
        'com1: enabled=1, mode=file, dev=baremeter.log' 'log: bochs.out' 'panic: action=fatal' \
        'vga: extension=none' 'speaker: enabled=0' 'sound: driver=dummy' >bochsrc
    echo continue >commands
    TERM=xterm run timeout 600 script -qec 'bochs -q -f bochsrc -rc commands' /dev/null </dev/null
    holds "$(tail -n 40 bochs.out)" "soft power off"
    same "$(records log '"\(.cpus[0].vendor) \(.source) \(.machine.hypervisor)"')" "$2 timer none"
    same "$(records sampled .taken) $(records end .status) $(baremeter report --format output)" "300 0 4950"
    same "$(baremeter report --format json | jq -r '.jobs[0].profiles[0].functions[0].name')" seventy
}

@test "Bochs as an Athlon 64" {
    on_bochs athlon64_venice AuthenticAMD
}

@test "Bochs as a Core 2" {
    on_bochs core2_penryn_t9600 GenuineIntel
}

@test "Bochs as a Ryzen" {
    on_bochs ryzen AuthenticAMD
}

@test "Bochs as a Tiger Lake" {
    on_bochs tigerlake GenuineIntel
}
