#!/usr/bin/env bats
# The image command, and the parts of a PC that QEMU's own loader can reach. slow/usb.bats boots more.
# shellcheck disable=SC2054

load helpers
load usb/helpers

# direct OPTIONS ARGUMENT...: boots the kernel without GRUB, until it switches off.
direct() {
    pc -kernel "$BUILD/baremeter-x86_64.bin" -append "end=poweroff $1 record -n 1 builtin:spin" "${@:2}"
}

port() {
    records log '.machine | "\(.serial) \(.serial_from) \(.baud)"' "$1"
}

@test "a stick boots on a BIOS with 64 MiB of garbage and no PIT, HPET, keyboard or UART" {
    image "record -n 300 builtin:spin"
    head -c 64M /dev/urandom >ram
    switch_on "${BARE[@]}" "${STICK[@]}" -m 64 -machine memory-backend=ram \
        -object memory-backend-file,id=ram,size=64M,mem-path=ram
    await_screen "No log was saved: that needs a UEFI boot. There is no serial port."
    holds "$SCREEN" "Finished 1 job, no errors."
    holds "$SCREEN" "300 samples taken"
    holds "$SCREEN" "seventy"
}

@test "the stick has one partition, whose job file keeps the user's own lines" {
    echo 'int main(void) { return 0; }' >zero.c
    image $'record -n 5 builtin:spin\nstat -r 2 zero.c "an argument"'
    # The MBR's first entry is active, of type FAT16 with LBA; the other three are empty.
    same "$(od -An -tx1 -j446 -N5 usb.img | cut -c2-3,13-)" "80 0e"
    cmp -n 48 -i 462:0 usb.img /dev/zero
    mdir -i "$(fat)" ::EFI/BOOT/BOOTX64.EFI
    same "$(mtype -i "$(fat)" ::jobs.txt | grep '^[a-z]')" \
        $'record -n 5 builtin:spin\r\nstat -r 2 built:0/zero \'an argument\'\r'
}

@test "a stick for UEFI alone may have a name that means something to mtools" {
    echo selftest >my.jobs
    echo shim >shim.efi
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout my.key -out my.crt
    echo mine >a
    # shellcheck disable=SC2016 # nothing may expand it
    for name in a@@b 'a|b' '$(echo a)'; do
        baremeter image my.jobs -o "$name" --sign my --shim shim.efi
        mv "$name" usb.img
        same "$(mtype -i "$(fat)" ::EFI/BOOT/BOOTX64.EFI)" shim
    done
    same "$(<a)" mine
}

@test "image writes only regular files, and never over its input" {
    echo "record -n 5 builtin:spin" >my.jobs
    mkfifo pipe
    ln -s pipe link
    for name in pipe link; do
        run -2 baremeter image my.jobs -o "$name"
        holds "$output" "is not a regular file"
    done
    run -2 baremeter image my.jobs -o .
    holds "$output" "is a directory"
    run -2 baremeter image my.jobs -o ./my.jobs
    holds "$output" "would overwrite"
    same "$(cat my.jobs)" "record -n 5 builtin:spin"
    [[ -p pipe && -L link ]]
}

@test "image names a bad option, job or missing tool, and keeps the earlier image" {
    echo "record -n 5 builtin:spin" >my.jobs
    echo earlier >usb.img
    run -2 baremeter image my.jobs
    holds "$output" "give -o FILE"
    run -2 baremeter image my.jobs -o usb.img --boot serial=ttyS0
    holds "$output" "com1 to com4"
    run -2 baremeter image my.jobs -o usb.img --boot "pmu=o'ff"
    holds "$output" "off or force"
    run -2 baremeter image my.jobs -o usb.img --boot ned=halt
    holds "$output" "no such boot option; there are end="
    run -2 baremeter image my.jobs -o usb.img --default second
    holds "$output" "--default is jobs"
    run -1 env PATH=/nowhere "$BUILD/baremeter" image my.jobs -o usb.img
    holds "$output" "grub-pc-bin"
    run -2 baremeter image my.jobs -o usb.img --sign absent
    holds "$output" "openssl req"
    run -2 baremeter image my.jobs --efi my.jobs
    holds "$output" "would overwrite"
    cp /bin/busybox .
    run -2 baremeter image - --efi busybox <<<"exec ./busybox true"
    holds "$output" "--efi busybox would overwrite"
    cmp busybox /bin/busybox
    echo "stat absent" >>my.jobs
    run -2 baremeter image my.jobs -o usb.img
    holds "$output" "my.jobs:2"
    same "$(cat usb.img*)" earlier
}

@test "image refuses a job that no CPU could run, with its line and the reason" {
    refused() {
        printf '%s\n' selftest "$1 builtin:spin" >my.jobs
        run -2 baremeter image my.jobs -o usb.img
        holds "$output" "$2"
        holds "$output" "my.jobs:2"
        [[ ! -e usb.img ]]
    }
    refused "stat -e cpu/event=0xc0,nonsense=1/" nonsense
    refused "stat -e {cycles,instructions" "}"
    refused "stat -e cycles --metric x=cycles/(" metric
    refused "record -c 1" 64
}

@test "the UART is found at a later legacy port, and on PCI" {
    direct "" -chardev file,id=log,path=com3.log -device isa-serial,chardev=log,iobase=0x3e8
    same "$(port com3.log)" "0x3e8 legacy 115200"
    direct "" -machine q35 -device pcie-root-port,id=bridge -chardev file,id=log,path=pci.log \
        -device pci-serial,chardev=log,bus=bridge
    holds "$(port pci.log)" " pci 115200"
    same "$(records end .status pci.log)" 0
}

@test "SPCR's port and baud win over COM1" {
    # From offset 36 of the table: a 16550; 8-bit ports at 0x2f8; no interrupt; baud code 6.
    printf '\0\0\0\0\1\10\0\1\370\2\0\0\0\0\0\0\0\0\0\0\0\0\6' >spcr
    truncate -s 44 spcr
    direct "" -acpitable sig=SPCR,data=spcr -serial file:com1.log -serial file:com2.log
    same "$(port com2.log)" "0x2f8 spcr 57600"
    [[ ! -s com1.log ]]
}

@test "serial= and baud= choose, and say so when they cannot" {
    direct "serial=com2 baud=9600" -serial file:com1.log -serial file:com2.log \
        -trace serial_update_parameters -D uart.trace
    same "$(port com2.log)" "0x2f8 option 9600"
    holds "$(tail -1 uart.trace)" "baudrate=9600 parity='N' data=8 stop=1"

    direct "serial=0x2e8 baud=230400" -serial file:com1.log
    same "$(port com1.log)" "0x3f8 legacy 115200"
    holds "$(records note .text com1.log)" "serial=0x2e8 names no UART"
    holds "$(records note .text com1.log)" "runs at baud 115200, the nearest to 230400"

    # SeaBIOS leaves the divisor as it resets.
    direct baud=keep -serial file:com1.log
    same "$(port com1.log)" "0x3f8 legacy 9600"

    direct serial=off -serial file:off.log
    [[ ! -s off.log ]]
}

@test "a run ends by ACPI power-off or by a reset" {
    for machine in pc q35; do
        # QEMU's reason 6 is a guest's shutdown. It also exits on a reset, and names a triple fault.
        direct "" -machine "$machine" -trace qemu_system_shutdown_request -D off.trace
        holds "$(cat off.trace)" "reason=6"
        direct end=reboot -machine "$machine" -trace qemu_system_shutdown_request -d cpu_reset \
            -D reset.trace
        run -1 grep -e reason= -e Triple reset.trace
    done
}

@test "the code that calls UEFI holds no absolute address" {
    # It runs before the kernel's addresses are mapped.
    x86_64-linux-gnu-ld -r --strip-debug "$BUILD"/x86_64/kernel/boot/uefi{,_loader}.c.o -o uefi.o
    same "$(readelf -rW uefi.o | grep -o 'R_X86_64_\w*' | sort -u | xargs)" \
        "R_X86_64_PC32 R_X86_64_PLT32"
}
