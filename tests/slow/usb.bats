#!/usr/bin/env bats
# The stick under SeaBIOS and OVMF, as a CD, and by PXE from QEMU's own TFTP server.
# shellcheck disable=SC2054

load ../helpers
load ../usb/helpers

SPIN="record -n 300 builtin:spin"
PXE=(-netdev user,id=lan,restrict=on,tftp=tftp,bootfile=baremeter/bios.0 -device e1000,netdev=lan,bootindex=0)

# netboot: writes files for PXE, which a test can then change.
netboot() {
    needs_grub
    echo "$SPIN" >my.jobs
    baremeter image my.jobs --netboot tftp --wait 0 --boot end=poweroff
}

@test "UEFI with no PIT, HPET, keyboard or UART: the screen has the results, and where the log is" {
    image "record -n 2000 -c 20000 builtin:spin"
    switch_on "${UEFI[@]}" "${BARE[@]}" "${STICK[@]}"
    await_screen "The log is saved on the stick as run-0001.log. There is no serial port."
    holds "$SCREEN" "Source: timer"
    holds "$SCREEN" "seventy"
}

# The emulator takes no screenshots.
@test "the same PC with a PMU and stale memory: PMIs, and a log that report reads" {
    image "record -n 2000 -c 20000 builtin:spin" --boot end=poweroff
    head -c 256M /dev/urandom >ram
    QEMU=$("$ROOT/emulator/build.sh") pc "${EMULATOR[@]}" -device baremeter-pmu,part=intel \
        -device VGA "${UEFI[@]}" "${BARE[@]}" "${STICK[@]}" \
        -machine memory-backend=ram -object memory-backend-file,id=ram,size=256M,mem-path=ram

    mcopy -i "$(fat)" ::run-0001.log baremeter.log
    same "$(records sampling .source)" emulated
    shares_70_20_10
}

@test "UEFI runs jobs edited in Notepad, on two CPUs, keeps an earlier log, and switches off" {
    echo 'int main(void) { return 0; }' >zero.c
    image "exec zero.c" --boot end=poweroff
    # What Notepad calls Unicode.
    mtype -i "$(fat)" ::jobs.txt | sed 's/^exec/& --cpu 1 --name edited/' | iconv -t UTF-16 >jobs.txt
    echo earlier >run-0001.log
    mcopy -o -i "$(fat)" jobs.txt run-0001.log ::
    pc -machine q35 -m 5G -smp 2 -device VGA "${UEFI[@]}" "${STICK[@]}" -serial file:serial.log

    same "$(mtype -i "$(fat)" ::run-0001.log)" earlier
    mcopy -i "$(fat)" ::run-0002.log baremeter.log
    same "$(records task '"\(.name) \(.cpu)"')" "edited 1"
    same "$(records log '.machine.memory_bytes > 3 * 1024 * 1024 * 1024')" true
    same "$(grep -a '^{"seq"' baremeter.log)" "$(grep -a '^{"seq"' serial.log | tr -d '\r')"
    tail -c +$(($(fat | cut -d@ -f3) + 1)) usb.img >fat.img
    fsck.fat -n fat.img
}

@test "UEFI's timer is silent during a job, and ticks again afterwards" {
    image "record -n 3000 builtin:spin" --boot end=poweroff --boot save=end
    # The firmware runs again only to save the log. A slow stick makes that outlast its 10 ms tick.
    pc -machine q35 "${UEFI[@]}" "${STICK[@]}" -set drive.stick.throttling.iops-write=5 \
        -serial file:baremeter.log -d int -D trace
    same "$(records end .status)" 0
    # OVMF ticks on vector 0x20, and ours are from 0xf0.
    sed -n 's/^Servicing hardware INT=\(0x.\).*/\1/p' trace | uniq -c | tee vectors
    same "$(awk '{ print $2 }' vectors | xargs)" "0x2 0xf 0x2"
}

@test "a CD boots under UEFI with a screen that is no VGA, and says that it saved no log, and so stays on" {
    image "$SPIN" --boot end=poweroff
    VGA=bochs-display,xres=1920,yres=1080 switch_on -machine q35 "${UEFI[@]}" -cdrom usb.img -serial none
    SCALE=2 await_screen "No log was saved: the boot medium is read-only."
    holds "$SCREEN" "300 samples taken"
    holds "$SCREEN" "So the machine stays on."
}

@test "a full stick keeps the log's start, and report refuses it as cut" {
    printf '#include <stdio.h>\nint main(void) { for (int i = 0; i < 60000; i++) printf("%%d\\n", i); }\n' >count.c
    image "exec count.c" --boot serial=off
    truncate -s $(($(mdir -i "$(fat)" | sed -n 's/bytes free//p' | tr -d ' ') - 300000)) filler
    mcopy -i "$(fat)" filler ::
    switch_on -machine q35 "${UEFI[@]}" "${STICK[@]}"
    await_screen "Only the log's start was saved, as run-0001.log: the stick is full."
    holds "$SCREEN" "The earliest lines are only in the log."
    switch_off
    mcopy -i "$(fat)" ::run-0001.log .
    run -1 baremeter report run-0001.log
    holds "$output" "cut"
}

@test "during a job, the screen names it and shows the results so far" {
    printf '#include <unistd.h>\nint main(void) { return (int)sleep(600); }\n' >nap.c
    image "$SPIN; exec nap.c; $SPIN"
    switch_on "${BARE[@]}" "${STICK[@]}"
    await_screen "Running job 2 of 3: exec built:0/nap"
    holds "$SCREEN" "300 samples taken"
}

@test "a BIOS with 6 GiB runs the stick's edited jobs, and turns the pages" {
    image "$SPIN"
    printf 'record -n %d builtin:spin\r\n' {101..106} >jobs.txt
    mcopy -o -i "$(fat)" jobs.txt ::
    switch_on "${BARE[@]}" "${STICK[@]}" -m 6G
    await_screen "page 1 of 2"
    [[ $SCREEN =~ 6[01][0-9][0-9]\ MiB\ free ]]
    await_screen "page 2 of 2"
    holds "$SCREEN" "106 samples taken"
}

@test "a CD boots on a BIOS with no screen, into the self-test" {
    image "$SPIN" --default selftest --boot end=reboot
    pc -cdrom usb.img -serial file:baremeter.log
    same "$(records job .line)" selftest
}

@test "the menu's serial service names its port on the screen" {
    image "$SPIN" --default serve --boot serial=com2 --boot baud=38400
    switch_on -machine q35 "${UEFI[@]}" "${STICK[@]}" -serial null -serial file:baremeter.log
    await_screen "Waiting for jobs on the serial port: 0x2f8, baud 38400."
    same "$(records job .line)" serve
}

@test "a panic before memory is set up shows on the screen" {
    netboot
    spoil tftp/baremeter/kernel.bin memory_init
    switch_on "${PXE[@]}"
    await_screen "baremeter: panic: invalid opcode in the kernel"
}

@test "other CPUs start although no page below 1 MiB is free" {
    netboot
    sed -i 's/^    multiboot2 .*/&; cutmem 0 1M/' tftp/baremeter/grub.cfg
    pc -smp 3 "${PXE[@]}" -serial file:baremeter.log
    same "$(records log '.cpus | length')" 3
}

@test "a UART that nobody answers does not let the only copy be switched off" {
    image "$SPIN" --boot end=poweroff
    mkfifo line.in
    touch line.out
    switch_on "${STICK[@]}" -serial pipe:line
    await_screen "It stays on until Enter comes from there."
    holds "$(<line.out)" "until Enter is pressed here"
    printf '\r' >line.in
    wait "$PC"
}

@test "the netboot directory boots by PXE on a BIOS and under UEFI" {
    needs_grub
    echo "$SPIN" >my.jobs
    baremeter image my.jobs --netboot tftp/lab --wait 0 --boot end=poweroff
    local network=user,id=lan,restrict=on,tftp=tftp,bootfile=lab/baremeter
    pc -netdev "$network/bios.0" -device e1000,netdev=lan,bootindex=0 -serial file:bios.log
    same "$(records sampled .taken bios.log)" 300
    pc -machine q35 "${UEFI[@]}" -netdev "$network/uefi.efi" \
        -device virtio-net-pci,netdev=lan,bootindex=0,romfile= -serial file:uefi.log
    same "$(records sampled .taken uefi.log)" 300
}
