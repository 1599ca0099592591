#!/usr/bin/env bash
# Usage: in_debian.sh SUITE DIRECTORY TARGET...
# Runs make's TARGETs on a copy of this tree, in a bare Debian that debootstrap makes in DIRECTORY.
# The root is kept, so that a second run has the packages and the emulator; delete it to start bare.
set -euo pipefail

suite=$1 root=$(realpath -m "$2")
shift 2
((EUID == 0)) || { echo "debootstrap and chroot need root: run this with sudo." >&2 && exit 2; }

if [[ ! -e $root/.bare ]]; then
    # shellcheck disable=SC2016 # this is apt's field
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    debootstrap --variant=minbase --include=make "$suite" "$root" ${mirror:+"$mirror"} >/dev/null
    apt-config dump Acquire::http >"$root/etc/apt/apt.conf.d/90network"
    touch "$root/.bare"
fi

rm -rf "$root/src"
mkdir "$root/src"
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -C "$root/src" -x

# The mounts end with this namespace, so deleting the root later cannot reach the host's /dev.
# shellcheck disable=SC2016 # the inner shell expands these
unshare --mount sh -ec '
    for directory in dev proc sys; do mount --rbind "/$directory" "$0/$directory"; done
    for target; do
        chroot "$0" env -i HOME=/root PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 make -C /src "$target"
    done' "$root" "$@"
