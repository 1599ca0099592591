#!/usr/bin/env bash
# Packs what is built as BUILD/baremeter_VERSION_ARCH.deb. Usage: deb.sh VERSION BUILD ARCH...
set -euo pipefail
umask 022

version=$1 build=$2
# Every time in the package is that of the last commit; or, outside git, of the Makefile.
: "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct 2>/dev/null || stat -c %Y Makefile)}"
export SOURCE_DATE_EPOCH LC_ALL=C
architecture=$(dpkg --print-architecture)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/baremeter

scripts/install.sh "$root/usr" "${@:2}"
gzip -9n "$root/usr/share/man/man1/baremeter.1"
install -D -m 644 scripts/deb.lintian "$root/usr/share/lintian/overrides/baremeter"

# The images hold these, linked statically.
embedded=(libc6-dev libjansson-dev libpfm4-dev libzstd-dev zlib1g-dev)
doc=$root/usr/share/doc/baremeter
mv "$doc/LICENSE" "$doc/copyright"
cat >>"$doc/copyright" <<END

The files in /usr/lib/baremeter/pmu-model are under the GNU GPL, version 2 or
later: see /usr/share/common-licenses/GPL-2. The boot images hold parts of the
packages in the Built-Using field, under the licences of those packages. They
also hold the font of fonts-spleen on x86-64, and parts of libfdt on AArch64,
both under the BSD 2-clause licence.
END

# dpkg-shlibdeps wants to be in a source package.
mkdir "$root/DEBIAN"
touch "$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$root/usr/lib/baremeter/baremeter")
emulators=qemu-system-x86
[[ " ${*:3} " != *" aarch64 "* ]] || emulators+=", qemu-system-arm"

# shellcheck disable=SC2016 # these are dpkg-query's fields
cat >"$root/DEBIAN/control" <<END
Package: baremeter
Version: $version
Architecture: $architecture
Maintainer: The baremeter authors
Installed-Size: $(find "$root/usr" -type f -printf '%s\n' | awk '{ sum += $1 } END { print int(sum / 1024) }')
Depends: ${libraries#shlibs:Depends=}, binutils, gcc, libc6-dev, $emulators
Recommends: g++, grub-efi-amd64-bin, grub-pc-bin, mtools, xorriso
Suggests: ipmitool, openssh-client, sbsigntool
Built-Using: $(dpkg-query -W -f '${source:Package} (= ${source:Version}), ' "${embedded[@]/%/:$architecture}" | sed 's/, $//')
Section: devel
Priority: optional
Description: measure code with the CPU's counters, on a tiny kernel
 baremeter boots a kernel with no timer tick, runs a Linux program on it, and
 reports what the performance counters saw. It runs on an emulator, under KVM,
 from a USB stick, or on a machine that it reboots through ssh.
END
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

find "$root" -exec touch -h -d "@$SOURCE_DATE_EPOCH" {} +
dpkg-deb --root-owner-group --build "$root" "$build/baremeter_${version}_$architecture.deb"
