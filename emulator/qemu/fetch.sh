#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: fetch.sh DIRECTORY. Puts the pinned QEMU's source there, from $QEMU_TARBALL or the network.
# fetch.sh --version prints the pin.
set -euo pipefail
export LC_ALL=C

version=10.0.2
# Of the files that we unpack, and not of a tarball: Debian's lacks the firmware that QEMU's has,
# and Debian's pool drops old releases, which QEMU's site keeps.
checksum=6ec7dda38f9b11178857f3225a12819a340a03942f6cbc640ade4d08809752b3
unused=(pc-bios roms docs tests python subprojects/{'[!kl]*','lib[!v]*','libvfio*'})

unpack() {
    local found
    rm -rf "$tree.new"
    mkdir "$tree.new"
    tar -xf "$1" -C "$tree.new" --strip-components=1 --no-same-owner --exclude='.[!.]*' \
        --anchored --no-wildcards-match-slash "${unused[@]/#/--exclude=*/}" || return
    found=$(cd "$tree.new" &&
        find . -type f -exec sha256sum {} + -o -type l -printf '%p %l\n' | sort | sha256sum)
    if [[ $found != "$checksum "* ]]; then
        echo "$1 is not the source of QEMU $version: its files' checksum is ${found%% *}" >&2
        return 1
    fi
    mv "$tree.new" "$tree"
}

addresses() {
    if command -v apt-get >/dev/null; then
        # shellcheck disable=SC2016
        apt-get indextargets --no-release-info --format '$(REPO_URI)' | sort -u |
            sed -nE "s,^https?:.*/debian/$,&pool/main/q/qemu/qemu_$version+ds.orig.tar.xz,p"
    fi
    echo "https://download.qemu.org/qemu-$version.tar.xz"
}

# get ADDRESS FILE. A download that was cut short goes on where it stopped, if the server can.
get() {
    local proxy='' cannot_resume=33
    ! command -v apt-config >/dev/null || eval "$(apt-config shell proxy Acquire::http::Proxy)"
    echo "emulator: downloading ${1##*/}" >&2
    if http_proxy=${proxy:-${http_proxy-}} curl --fail --location --retry 2 --connect-timeout 20 \
        --continue-at - "$meter" --output "$2.part" "$1"; then
        mv "$2.part" "$2"
    else
        (($? == cannot_resume)) && rm "$2.part" && get "$@"
    fi
}

download() {
    local address file
    for address in $(addresses); do
        file=$tree-${address##*/}
        [[ -f $file ]] || get "$address" "$file" || continue
        unpack "$file" || echo "emulator: dropping that download" >&2
        rm -f "$file"
        [[ ! -d $tree ]] || return 0
    done
    echo "Name a copy of $address in QEMU_TARBALL." >&2
    return 1
}

if [[ $1 == --version ]]; then
    echo "$version"
    exit
fi
tree=$1
[[ -t 2 ]] && meter=--progress-bar || meter=--no-progress-meter
trap 'rm -rf "$tree.new"' EXIT
if [[ -n ${QEMU_TARBALL-} ]]; then unpack "$QEMU_TARBALL"; else download; fi
