# Boots PCs in QEMU, and reads their screens. Load it after helpers.

# firmware ARCH FILTER FIELD: a file of the UEFI build whose features pass jq's FILTER, by the
# descriptions that distributions install for QEMU.
firmware() {
    jq -rs "[.[] | select(.targets[0].architecture == \"$1\" and .mapping.executable.format == \"raw\" and
        .mapping[\"nvram-template\"] and (.features | $2))][0].mapping[\"$3\"].filename" \
        /usr/share/qemu/firmware/*.json
}

# uefi_drives ARCH: QEMU's arguments for that firmware, a line each.
uefi_drives() {
    local plain='index("secure-boot") | not'
    printf '%s\n' -drive "if=pflash,format=raw,readonly=on,file=$(firmware "$1" "$plain" executable)" \
        -drive "if=pflash,format=raw,snapshot=on,file=$(firmware "$1" "$plain" nvram-template)"
}

# The arrays are for the files that load this one.
# shellcheck disable=SC2034,SC2054
{
    mapfile -t UEFI < <(uefi_drives x86_64 2>/dev/null)
    # For the emulator, which borrows the ROMs of the system's QEMU.
    mapfile -t EMULATOR < <(qemu-system-x86_64 -L help | sed 's/^/-L\n/')
    EMULATOR+=(-cpu max)
    STICK=(-device qemu-xhci -drive if=none,id=stick,format=raw,file=usb.img
        -device usb-storage,drive=stick,bootindex=0)
    # No PIT, HPET, keyboard or UART.
    BARE=(-machine q35,pit=off,hpet=off,i8042=off -serial none)
}

needs_grub() {
    [[ $(uname -m) == x86_64 ]] || skip "Debian builds GRUB for PCs only on amd64"
}

# image JOBS [OPTION...]: writes usb.img.
image() {
    needs_grub
    printf '%s\n' "$1" >my.jobs
    baremeter image my.jobs -o usb.img --wait 0 "${@:2}"
}

# spoil IMAGE FUNCTION: makes that function of the kernel begin with an invalid opcode.
spoil() {
    local offset
    offset=$(nm "$BUILD/x86_64/kernel.elf" | sed -n "s/^ffffffff8\(.*\) T $2\$/\1/p")
    printf '\17\13' | dd of="$1" bs=1 seek=$((16#$offset)) conv=notrunc status=none
}

# The stick's FAT partition, as mtools names it. Its start is in the MBR's first entry.
fat() {
    echo "usb.img@@$(($(od -An -tu4 -j454 -N4 usb.img) * 512))"
}

# pc ARGUMENT...: runs a PC until it switches off or resets.
pc() {
    timeout 600 "${QEMU:-qemu-system-x86_64}" -accel tcg -nodefaults -no-reboot -display none \
        -m 256 "$@"
}

# switch_on ARGUMENT...: starts one with a screen, and leaves it running.
switch_on() {
    mkfifo monitor
    timeout 600 "${QEMU:-qemu-system-x86_64}" -accel tcg -nodefaults -no-reboot -display none \
        -m 256 -device "${VGA:-VGA}" -monitor stdio "$@" <monitor >monitor.out 3>&- &
    PC=$!
    exec {MONITOR}>monitor
}

switch_off() {
    [[ -n ${PC:-} ]] || return 0
    kill "$PC" 2>/dev/null || true
    wait "$PC" || true
    exec {MONITOR}>&-
    rm monitor
    PC=
}

teardown() {
    switch_off
}

# await_screen TEXT: waits until a screenshot reads so, and leaves all its text in SCREEN.
await_screen() {
    local previous=
    while kill -0 "$PC"; do
        rm -f screen.ppm
        echo "screendump screen.ppm" >&"$MONITOR"
        sleep 0.5
        SCREEN=$("$BUILD/tests/read_screen" "$BUILD/x86_64/kernel/font.psf" "${SCALE:-1}" \
            <screen.ppm | sed 's/ *$//') 2>/dev/null || continue
        # Twice the same, so that it was not half drawn.
        [[ $SCREEN != *"$1"* || $SCREEN != "$previous" ]] || return 0
        previous=$SCREEN
    done
    holds "$SCREEN" "$1"
}
