#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds QEMU with the PMU model unless it is cached, and prints the binary's path.
# --path only prints that path; --tree prints where the patched source is kept.
set -euo pipefail
shopt -s inherit_errexit
# The distribution's own Python, meson and ninja, whatever else is on the path.
export LC_ALL=C PATH=/usr/bin:/usr/sbin:$PATH

here=$(cd "$(dirname "$0")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/baremeter
packages=(gcc libc6-dev pkgconf curl ca-certificates xz-utils patch meson ninja-build
    libglib2.0-dev zlib1g-dev qemu-system-x86)

digest() { (cd "$here" && sha256sum "$@" | sha256sum | cut -c-16); }
binary=$cache/emulator-$(cd "$here" && digest build.sh model/* qemu/*)/qemu-system-x86_64
# The tree outlives changes to the model, so that only the model is compiled again.
tree=$cache/qemu-$("$here/qemu/fetch.sh" --version)

die() {
    echo "The emulator cannot be built: $*" >&2
    exit 1
}

# step WHAT COMMAND...: shows the command's output only if it fails.
step() {
    local what=$1
    shift
    echo "emulator: $what" >&2
    "$@" >"$cache/build.log" 2>&1 && return
    tail -n 30 "$cache/build.log" >&2
    die "$what failed; the whole output is in $cache/build.log"
}

# Unchanged files keep their times, or ninja would compile them again.
put() {
    local text
    text=$(cat)
    mkdir -p "${1%/*}"
    cmp -s "$1" - <<<"$text" || { printf '%s\n' "$text" >"$1.new" && mv "$1.new" "$1"; }
}

insert_model() {
    local file
    for file in model/* qemu/*; do put "$tree/emulator/$file" <"$file"; done
    chmod +x "$tree/emulator/qemu/cc.sh"
    put "$tree/configs/devices/x86_64-softmmu/baremeter.mak" <qemu/devices.mak
    # One translation unit: a new file then needs no new configuration.
    printf '#include "emulator/%s"\n' qemu/*.c model/*.c | put "$tree/target/i386/baremeter.c"
}

# Patches a copy of the stock files, since the tree may hold another version of the patches.
apply_patches() {
    local file
    while read -r file; do
        [[ -e $tree/stock/$file ]] || put "$tree/stock/$file" <"$tree/$file"
    done < <(sed -n 's,^--- a/,,p' qemu/*.patch)
    rm -rf "$tree/patched"
    cp -r "$tree/stock" "$tree/patched"
    cat qemu/*.patch | patch --quiet --force --fuzz=0 --no-backup-if-mismatch -p1 -d "$tree/patched" ||
        die "the patches do not fit $tree"
    while read -r file; do
        put "$tree/$file" <"$tree/patched/$file"
    done < <(find "$tree/patched" -type f -printf '%P\n')
}

configure() {
    local settings
    settings=$(digest qemu/cc.sh qemu/configure.sh qemu/devices.mak)
    [[ ! -e $tree/build/configured-$settings ]] || return 0
    step configuring qemu/configure.sh "$tree"
    touch "$tree/build/configured-$settings"
}

# Shows every tenth of the way.
compile() {
    NINJA_STATUS='%f %t ' ninja -C "$tree/build" qemu-system-x86_64 |
        while read -r finished total rest; do
            echo "$finished $total $rest"
            if [[ $finished$total =~ ^[0-9]+$ ]] && ((total > 100 && finished % (total / 10) == 0)); then
                echo "emulator: compiled $finished of $total" >&3
            fi
        done
}

build() {
    [[ $cache != *[[:space:]:]* ]] ||
        die "QEMU does not build under '$cache'; set XDG_CACHE_HOME to a path without spaces or colons"
    mkdir -p "$cache" || die "$cache cannot be created; set XDG_CACHE_HOME"
    exec 9>"$cache/${tree##*/}.lock"
    flock -n 9 || { echo "emulator: waiting for another build" >&2 && flock 9; }
    [[ ! -x $binary ]] || return 0

    "$here/../scripts/need.sh" "${packages[@]}" || die "its packages could not be installed"
    [[ -d $tree ]] || "$here/qemu/fetch.sh" "$tree" || die "QEMU's source could not be had"
    cd "$here"
    insert_model
    apply_patches
    configure
    step "compiling" compile 3>&2
    install -D -s "$tree/build/qemu-system-x86_64" "$binary.new"
    mv "$binary.new" "$binary"
}

case $* in
--path) ;;
--tree) binary=$tree ;;
'') [[ -x $binary ]] || build >&2 ;;
*)
    echo "usage: $0 [--path | --tree]" >&2
    exit 2
    ;;
esac
echo "$binary"
