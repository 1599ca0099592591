#!/usr/bin/env bash
# Downloads Debian's amd64 kernel, perf and busybox into the cache, installing none of them.
# Prints the directory that holds vmlinuz and root.cpio.
set -euo pipefail
shopt -s inherit_errexit

here=$(cd "$(dirname "$0")" && pwd)
guest=${XDG_CACHE_HOME:-$HOME/.cache}/baremeter/linux-$(sha256sum <"$0" | cut -c-16)

# An empty package database of our own makes apt fetch every library, whatever is installed here.
download() {
    local apt=(-qq -o APT::Architecture=amd64 -o APT::Architectures=amd64 -o Acquire::Retries=3
        -o "Dir::State::lists=$PWD/lists" -o "Dir::State::status=$PWD/status" -o "Dir::Cache=$PWD"
        -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1)
    mkdir -p lists/partial archives/partial
    touch status
    apt-get "${apt[@]}" update || true
    apt-get "${apt[@]}" install -y --download-only --no-install-recommends linux-perf busybox-static
    local kernel
    kernel=$(apt-cache "${apt[@]}" show --no-all-versions linux-image-cloud-amd64 |
        sed -n 's/^Depends: \([^ ]*\).*/\1/p')
    (cd archives && apt-get "${apt[@]}" download "$kernel")
}

copy_libraries_of() {
    local name
    for name in $(readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [[ ! -e root/lib/$name ]] || continue
        cp -L "$(find all -path '*/x86_64-linux-gnu/*' -name "$name" -print -quit)" root/lib/
        copy_libraries_of "root/lib/$name"
    done
}

assemble() {
    local package
    for package in archives/*.deb; do dpkg-deb -x "$package" all; done
    mkdir -p root/{bin,lib,dev,proc,sys,tmp} out
    ln -s lib root/lib64
    cp all/bin/busybox all/usr/bin/perf root/bin/
    copy_libraries_of root/bin/perf
    (cd root && find . | cpio --quiet -o -H newc -R 0:0) >out/root.cpio
    cp all/boot/vmlinuz-* out/vmlinuz
    find all -name 'rapl.ko*' -exec cp {} out/ \;
}

mkdir -p "${guest%/*}"
exec 9>"$guest.lock"
flock 9
if [[ ! -d $guest ]]; then
    "$here/../../scripts/need.sh" binutils cpio
    echo "Downloading Debian's kernel, perf and busybox" >&2
    work=$(mktemp -d "$guest.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    (cd "$work" && download && assemble) >&2
    mv "$work/out" "$guest"
fi
echo "$guest"
