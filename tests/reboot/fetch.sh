#!/usr/bin/env bash
# Makes a tiny Debian from its packages, installing none of them: shim, GRUB, the kernel, and an
# initramfs with dropbear, sudo and efibootmgr. Prints the cached directory of its EFI partition.
set -euo pipefail
shopt -s inherit_errexit

here=$(cd "$(dirname "$0")" && pwd)
guest=${XDG_CACHE_HOME:-$HOME/.cache}/baremeter/uefi-linux-$(sha256sum <"$0" | cut -c-16)
modules=(efivarfs vfat nls_cp437 nls_ascii nls_utf8 crct10dif_generic crc64_rocksoft_generic ahci sd_mod e1000)

download() {
    local kernel
    kernel=$(apt-cache show --no-all-versions linux-image-amd64 | sed -n 's/^Depends: \([^ ]*\).*/\1/p')
    "$here/../../scripts/sysroot.sh" all amd64 "$kernel" shim-signed shim-helpers-amd64-signed \
        grub-efi-amd64-signed busybox-static
    # With an empty list of installed packages, apt also fetches every library of theirs.
    mkdir -p archives/partial
    touch status
    apt-get -qq -o "Dir::State::status=$PWD/status" -o "Dir::Cache=$PWD" -o Debug::NoLocking=1 \
        -o APT::Sandbox::User="$(id -un)" install -y --download-only --no-install-recommends \
        dropbear-bin efibootmgr mokutil sudo
    for package in archives/*.deb; do dpkg-deb -x "$package" programs; done
}

add_program() {
    local file name
    file=$(find programs -regex '.*/\(s?bin\|x86_64-linux-gnu\|libexec/sudo\)/.*' -name "$2" -print -quit)
    cp -L "$file" "root/$1/"
    for name in $(readelf -d "$file" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [[ -e root/lib/$name ]] || add_program lib "$name"
    done
}

# Lists it for init after those that it needs. Some kernels have it built in.
add_module() {
    local file name
    file=$(find all -name "${1//[-_]/[-_]}.ko*" -print -quit)
    [[ $file && ! -e root/modules/$1 ]] || return 0
    xz -dcf "$file" >"root/modules/$1"
    for name in $(tr '\0' '\n' <"root/modules/$1" | sed -n 's/^depends=//p' | tr , ' '); do
        add_module "$name"
    done
    echo "$1" >>root/modules/order
}

assemble() {
    mkdir -p root/{bin,lib,modules,dev,proc,sys,tmp,etc,boot/efi} out/EFI/{BOOT,debian}
    ln -s lib root/lib64
    cp "$(find all -path '*bin/busybox')" root/bin/
    for name in dropbear efibootmgr mokutil sudo; do add_program bin $name; done
    for name in sudoers.so pam_permit.so; do add_program lib $name; done
    for name in "${modules[@]}"; do add_module "$name"; done
    (cd root && find . | cpio --quiet -o -H newc -R 0:0) >out/root.cpio
    cp "$(find all -name 'vmlinuz*' -print -quit)" out/vmlinuz
    for name in shimx64 mmx64 grubx64; do
        cp "$(find all -name $name.efi.signed)" out/EFI/debian/$name.efi
    done
    cp out/EFI/debian/{mmx64,grubx64}.efi out/EFI/BOOT/
    cp out/EFI/debian/shimx64.efi out/EFI/BOOT/BOOTX64.EFI
}

mkdir -p "${guest%/*}"
exec 9>"$guest.lock"
flock 9
if [[ ! -d $guest ]]; then
    work=$(mktemp -d "$guest.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    (cd "$work" && download && assemble) >&2
    mv "$work/out" "$guest"
fi
echo "$guest"
