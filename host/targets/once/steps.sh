#!/bin/sh
# The steps of one boot into baremeter, as root on the machine that reboots: steps.sh STEP [ARG...].
# It needs only POSIX tools and efibootmgr. All that it adds is named baremeter-once.
set -eu
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"

NAME=baremeter-once
VARIABLES=/sys/firmware/efi/efivars
GLOBAL=8be4df61-93ca-11d2-aa0d-00e098032b8c

die() {
    echo "$*" >&2
    exit 1
}

boot_id() {
    cat /proc/sys/kernel/random/boot_id
}

# Sets esp, home, disk and number.
find_partition() {
    [ -d /sys/firmware/efi ] || die "it was not booted by UEFI: use a stick from baremeter image"
    command -v efibootmgr >/dev/null || die "it has no efibootmgr: install that there"
    for esp in /boot/efi /efi /boot ''; do
        [ -n "$esp" ] || die "no EFI partition is mounted at /boot/efi, /efi or /boot"
        [ -d "$esp/EFI" ] || continue # this also mounts one that waits for its first use
        device=$(awk -v at="$esp" '$2 == at && $3 == "vfat" { last = $1 } END { print last }' /proc/mounts)
        [ -z "$device" ] || break
    done
    home=$esp/EFI/$NAME
    block=$(readlink -f "/sys/class/block/$(basename "$(readlink -f "$device")")")
    [ -f "$block/partition" ] || die "its EFI partition, $device, is not a partition of one disk"
    number=$(cat "$block/partition")
    disk=/dev/$(basename "$(dirname "$block")")
}

our_entries() {
    efibootmgr -v | sed -n "s/^Boot\([0-9A-F]\{4\}\)[* ] ${NAME}[[:space:]].*/\1/p"
}

# Prints BootNext or BootCurrent.
setting() {
    efibootmgr | sed -n "s/^$1: //p"
}

next_is_ours() {
    our_entries | grep -qx "$(setting BootNext)"
}

hex() {
    cat "$@" 2>/dev/null | od -An -v -tx1 | tr -d ' \n'
}

# The one that booted Linux, if any did: the firmware may have revoked the others.
find_shim() {
    current=$(efibootmgr -v | grep "^Boot$(setting BootCurrent)" | tr "\\\\" / |
        sed -n 's|.*\(/EFI/[^/]*\)/.*|\1|p')
    for shim in "$esp$current"/shim*.efi "$esp$current"/SHIM*.EFI "$esp"/EFI/*/shim*.efi; do
        case $shim in
        "$home"/*) ;;
        */shimx64.efi | */shimaa64.efi | */SHIMX64.EFI | */SHIMAA64.EFI) echo "$shim" && return ;;
        esac
    done
}

step_probe() {
    if grep -Eq " ($esp|$VARIABLES) [^ ]+ ro[, ]" /proc/mounts; then
        die "$esp or $VARIABLES is mounted read-only"
    fi
    efibootmgr >/dev/null || die "efibootmgr cannot read its boot entries"
    [ -z "$(setting BootNext)" ] || next_is_ours ||
        die "something else has chosen its next boot (BootNext is $(setting BootNext))"
    ours=0
    [ ! -d "$home" ] || ours=$(du -sk "$home" | cut -f1)
    echo "[machine]"
    echo "boot_id=$(boot_id)"
    echo "arch=$(uname -m)"
    echo "home=$home"
    echo "free_kib=$(($(df -Pk "$esp" | awk 'END { print $4 }') + ours))"
    [ ! -d "$home" ] && [ -z "$(our_entries)" ] || echo "leftovers=true"
    if [ "$(hex "$VARIABLES/SecureBoot-$GLOBAL" | cut -c9-)" = 01 ]; then
        echo "secure=true"
        echo "shim=$(find_shim)"
        echo "firmware_keys=$(hex "$VARIABLES"/db-*)"
        echo "owner_keys=$(hex /sys/firmware/efi/mok-variables/MokListRT "$VARIABLES"/MokListRT*)"
    fi
}

# install BYTES FILE [SHIM], with the application on standard input. In this order, a power cut
# leaves nothing half-written that the firmware would start.
step_install() {
    mkdir "$home"
    boot_id >"$home/from-boot"
    cat >"$home/$2"
    [ "$(wc -c <"$home/$2")" -eq "$1" ] || die "the image arrived cut short"
    first=$2
    if [ $# = 3 ]; then
        first=shim.efi
        cp "$3" "$home/$first"
    fi
    sync
    efibootmgr --quiet --create-only --disk "$disk" --part "$number" --label $NAME \
        --loader "\\EFI\\$NAME\\$first"
    efibootmgr --quiet --bootnext "$(our_entries)"
    next_is_ours || die "its firmware did not keep BootNext"
}

step_reboot() {
    sync
    reboot
}

# fetch [BOOT_ID]: the log, if there is one; with an ID, only that of the run from that boot.
step_fetch() {
    if [ $# = 1 ]; then
        [ "$(cat "$home/from-boot" 2>/dev/null)" = "$1" ] ||
            die "this run's files are gone from $home: another run has replaced them"
        if next_is_ours; then
            step_clean "$1" # or its next real reboot would start baremeter
            die "it restarted without its firmware, as by kexec, so baremeter never ran"
        fi
    fi
    [ ! -f "$home/run-0001.log" ] || cat "$home/run-0001.log"
}

# clean [BOOT_ID]: with an ID, it leaves another run's files alone.
step_clean() {
    [ $# = 0 ] || [ "$(cat "$home/from-boot" 2>/dev/null)" = "$1" ] || return 0
    ! next_is_ours || efibootmgr --quiet --delete-bootnext
    for entry in $(our_entries); do
        efibootmgr --quiet --bootnum "$entry" --delete-bootnum
    done
    rm -rf "$home"
    sync
}

echo "$NAME answers:" # a login script may have printed lines of its own
step=$1
shift
find_partition
"step_$step" "$@"
