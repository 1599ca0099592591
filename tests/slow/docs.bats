#!/usr/bin/env bats
# The manual's commands for other machines. Files stand in for sticks, a pty for the cable, and
# scripts for KVM, ssh and ipmitool. install.bats runs those of install.md.
# shellcheck disable=SC2016 # the stand-ins expand their own arguments

load ../helpers
load ../usb/helpers
load ../serial/helpers
load ../docs/helpers
load ../build/stand_in

# Relative, so each test has its own.
export BAREMETER_SYSROOT=host

# make_key: as ssh.md says, in a home of the test's own. The emulator's cache stays where it is.
make_key() {
    export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} HOME=$PWD XDG_CONFIG_HOME=
    follow < <(commands ssh | grep -E '^(keys=|mkdir|openssl)')
}

@test "kvm.md, on a host that has all it needs" {
    mkdir -p host/{dev,proc/sys/kernel,sys/bus/event_source/devices/cpu}
    touch host/dev/kvm
    echo x86_64 >host/proc/sys/kernel/arch
    echo 'flags : vmx' >host/proc/cpuinfo
    stand_in qemu-system-x86_64 'exec tests/kvm/qemu.sh "$@"'
    stand_in taskset 'shift 2; exec "$@"'
    follow < <(commands kvm)
    holds "$output" "$(sha256sum README.md)"
    holds "$output" "samples of cycles (virtual PMU)"
}

@test "ssh.md gets as far as ssh, and makes the key that the tool looks for" {
    stand_in ssh 'cat answer'
    make_key
    printf '%s\n' 'baremeter-once answers:' '[machine]' arch=x86_64 free_kib=99999 secure=true \
        shim=shim.efi "owner_keys=$(od -An -v -tx1 baremeter.cer | tr -d ' \n')" >answer
    # With no --yes and no terminal, each stops at the question.
    commands ssh | grep '^baremeter .*ssh:' | sed 's/ --yes//' >page.sh
    run -2 setsid -w bash page.sh
    same "$(grep -c 'signed with your key' <<<"$output")" 3
}

@test "usb.md writes a stick, a signed stick and a PXE directory" {
    needs_grub
    install -D README.md host/usr/lib/shim/shimx64.efi.signed
    make_key
    follow < <(commands usb | grep '^baremeter image' | sed 's, /, ./,')
    [[ -s build/usb.img && -s srv/tftp/baremeter/bios.0 && -s srv/tftp/baremeter/uefi.efi ]]
    mcopy -i "$(fat)" ::EFI/BOOT/grubx64.efi .
    sbverify --cert .config/baremeter/secure-boot.crt grubx64.efi
}

@test "every job of examples/usb.jobs passes" {
    baremeter run examples/usb.jobs
}

@test "serial.md boots a stick into the service, and gives it work" {
    needs_grub
    follow < <(commands serial | grep 'baremeter image')
    plug 0 "$("$ROOT/emulator/build.sh")" "${EMULATOR[@]}" -device baremeter-pmu,part=intel \
        -nodefaults -display none -m 256 -drive format=raw,file=usb.img -serial stdio
    stand_in ipmitool "exec '$BUILD/x86_64/monitor.elf' serve"
    follow < <(commands serial | grep -v 'baremeter image' | sed 's/serial:[^ ]*/serial:tty/')
    holds "$output" "brighten"
    holds "$(<results.xml)" 'failures="0"'
}

@test "arm.md measures under QEMU, and writes a stick and a board's files" {
    follow < <(commands arm)
    holds "$output" seventy
    [[ -s usb.img && -s card/baremeter/extlinux.conf ]]
}
