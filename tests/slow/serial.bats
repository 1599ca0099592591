#!/usr/bin/env bats
# The serial service behind firmware and GRUB, and on Arm. The tool starts while the machine boots.
# shellcheck disable=SC2154 # run sets $stderr, and measure sets $sent

load ../helpers
load ../usb/helpers
load ../serial/helpers

# from_stick QEMU_ARGUMENT...: the menu counts down to the service.
from_stick() {
    image "record -n 10 builtin:spin" --default serve --wait 3
    plug 0 qemu-system-x86_64 -accel tcg -nodefaults -display none -m 256 -device VGA \
        -serial stdio "${STICK[@]}" "$@"
    same "$(baremeter exec --target serial:tty --silence 200 "$(program sum_below.c)" 100)" 4950
}

@test "the stick's menu starts the service under SeaBIOS, with the tool already knocking" {
    from_stick
}

@test "the same under OVMF, whose firmware and menu share the line" {
    from_stick -machine q35 "${UEFI[@]}"
}

@test "an Arm machine serves over a bad line, and refuses jobs for x86" {
    plug 2000 qemu-system-aarch64 -accel tcg -machine virt -cpu cortex-a57 -nodefaults -display none \
        -m 256 -serial stdio -kernel "$BUILD/baremeter-aarch64.bin" -append serve
    run -0 --separate-stderr baremeter exec --target serial:tty "$(ARCH=aarch64 program sum_below.c)" 100
    same "$output" 4950
    (($(stat -c %s tty.sent) < 150000)) # so its monitor was the base
    run -1 baremeter exec --target serial:tty "$(program sum_below.c)"
    holds "$output" "the machine is aarch64"
}

@test "a machine with no serial port says that it cannot serve" {
    image serve
    switch_on "${STICK[@]}" "${BARE[@]}"
    await_screen "serve needs a serial port"
    switch_off
}

@test "a dynamic program gets the files that it opens, once, and no secret of the shell's" {
    boot 0
    mkdir tree && echo one >tree/file && echo two >beside
    measure env TOKEN=secret baremeter exec --target serial:tty --keep copy cp -r tree copy
    same "$(<copy/file)" one
    holds "$stderr" "$(pwd -P)/tree/file"
    [[ $stderr != *beside* ]]
    ((sent > 500000))
    echo three >tree/file
    echo 'exec cat tree/file -; exec printenv LC_ALL TOKEN' >my.jobs
    TOKEN=secret LC_ALL=C run -1 --separate-stderr baremeter run --target serial:tty my.jobs <<<piped
    same "$(xargs <<<"$output")" "three piped C"
    (($(stat -c %s tty.sent) < sent + 100000))
}

@test "a typed job finds the stick's own files again after the tool has sent and forgotten others" {
    needs_grub
    printf '%s\n' '#include <stdio.h>' \
        'int main(void) { char s[9]; return puts(fgets(s, 9, fopen("note", "r"))) < 0; }' >show.c
    printf stick >note
    echo "exec show.c" | baremeter image - --netboot .
    emulator_command
    plug 0 "${EMULATOR[@]}" -serial stdio -initrd baremeter/files.cpio

    printf tool >note
    same "$(baremeter exec --target serial:tty show.c)" tool
    mkdir elsewhere
    for n in {1..40}; do touch "elsewhere/$n" && options+=(--file "$n"); done
    # The second makes the machine forget the oldest files.
    env -C elsewhere baremeter exec --target serial:../tty "${options[@]}" "$(program sum_below.c)"
    env -C elsewhere baremeter exec --target serial:../tty "$(program sum_below.c)"

    cat tty >screen 3>&- &
    printf 'exec built:0/show\r' >./tty
    await screen 'End of the log'
    kill $!
    same "$(baremeter report --format output screen)" stick
}

@test "a line that dies in the upload of a library is given up once" {
    emulator_command
    # Towards the machine it carries cat and its loader, and a part of libc.
    # shellcheck disable=SC2016 # for the inner shell
    plug 0 sh -c '{ dd bs=1 count=200000; exec cat >/dev/null; } | "$@" | cat' sh "${EMULATOR[@]}" -serial stdio
    baremeter record --target serial:tty -n 10 builtin:spin
    run -1 baremeter exec --target serial:tty --silence 10 cat /dev/null
    same "$(grep -c 'printed nothing for 10 s' <<<"$output")" 1
    holds "$output" "libc.so.6: the target printed nothing"
}
