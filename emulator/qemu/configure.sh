#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: configure.sh TREE. Sets up TREE/build for the smallest QEMU that serves.
# QEMU's own script wants a Python environment with a newer Meson, so this one calls Meson itself.
set -euo pipefail
unset CC CFLAGS CPPFLAGS LDFLAGS MAKEFLAGS

rm -rf "$1/build"
mkdir "$1/build"
cd "$1/build"
printf '%s\n' TARGET_DIRS=x86_64-softmmu GENISOIMAGE= >config-host.mak
printf '%s\n' '[binaries]' "c = '$1/emulator/qemu/cc.sh'" \
    '[properties]' "x86_64-softmmu = 'baremeter'" >native.ini
meson setup --native-file native.ini --wrap-mode=nodownload -Dauto_features=disabled \
    -Dtcg=enabled -Dfdt=disabled -Dtrace_backends=nop -Ddefault_devices=false \
    -Dinstall_blobs=false -Ddebug=false -Dqom_cast_debug=false -Db_pie=false \
    -Dstack_protector=disabled . ..
