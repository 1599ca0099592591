#!/usr/bin/env bats
# The image as one UEFI application, on a PC and on Arm, and the log that it saves job by job.
# shellcheck disable=SC2054

load ../helpers
load ../usb/helpers

# on_stick: makes usb.img, with application.efi as a PC's default loader.
on_stick() {
    truncate -s 64M usb.img
    mformat -i usb.img -F ::
    mmd -i usb.img ::EFI ::EFI/BOOT
    mcopy -i usb.img application.efi ::EFI/BOOT/BOOTX64.EFI
}

# server MACHINE [ARGUMENT...]: boots usb.img on Arm, and takes the log from it.
server() {
    local flash
    mapfile -t flash < <(uefi_drives aarch64)
    QEMU=qemu-system-aarch64 pc -machine "virt,$1" -cpu neoverse-n1 -m 512 -smp 2 "${flash[@]}" \
        "${STICK[@]}" -boot menu=on,splash-time=0 -serial file:serial.log "${@:2}"
    mcopy -n -i "$(fat)" ::run-0001.log baremeter.log
    mdel -i "$(fat)" ::run-0001.log
}

@test "a PC's firmware starts the application with a program's files, and a panic loses no earlier result" {
    wreck=$(program wreck.c)
    echo first >note
    printf '%s\n' "exec cat note" "record -n 300 builtin:spin" "exec --ring 0 $wreck panic" >my.jobs
    baremeter image my.jobs --efi application.efi
    on_stick
    VGA=bochs-display switch_on -machine q35 "${UEFI[@]}" "${STICK[@]}"
    await_screen "baremeter: panic: machine check"
    until mtype -i usb.img ::run-0001.log | grep -aq 'panic: machine check'; do
        kill -0 "$PC"
        sleep 0.2
    done
    switch_off
    mcopy -i usb.img ::run-0001.log baremeter.log
    same "$(records 'done' .status | xargs) $(records sampled .taken)" "0 0 300"
    run -1 baremeter report --format output
    holds "$output" first
}

@test "an Arm server boots by ACPI's tables or its firmware's device tree, at EL2 and EL1" {
    printf '%s\n' "record -n 300 -c 1000000 builtin:spin" "exec --cpu 1 $(ARCH=aarch64 program sum_below.c) 100" >my.jobs
    baremeter image my.jobs -o usb.img --arch aarch64 --boot end=poweroff
    while read -r machine wanted; do
        server "$machine"
        same "$(records log '[.machine | .board[:4], .entry_level, .gic] + [.source, (.cpus | length)] | join(" ")')" \
            "$wanted emulated 2"
        same "$(records sampled ".taken >= 300") $(records end .status) $(baremeter report --format output)" "true 0 4950"
        same "$(grep -a '^{"seq"' baremeter.log)" "$(grep -a '^{"seq"' serial.log | tr -d '\r')"
    done <<'END'
gic-version=3,virtualization=on ACPI EL2 v3
gic-version=2 ACPI EL1 v2
gic-version=3,acpi=off linu EL1 v3
END
}

@test "on Arm too, a hung job ends in a reset, and the log says why" {
    echo "exec $(ARCH=aarch64 program wreck.c) sleep" >my.jobs
    baremeter image my.jobs -o usb.img --boot deadline=100
    server gic-version=3,virtualization=on -smp 1 -icount shift=0,sleep=off
    same "$(records job .job)" 1
    holds "$(tail -n 1 baremeter.log)" "panic: the deadline of 100 s has passed"
}

@test "image names a device tree for a board's U-Boot" {
    echo selftest >my.jobs
    echo tree >rock.dtb
    baremeter image my.jobs --arch aarch64 --netboot card --device-tree rock.dtb
    holds "$(<card/baremeter/extlinux.conf)" $'\n    fdt board.dtb\n'
    cmp rock.dtb card/baremeter/board.dtb
}
