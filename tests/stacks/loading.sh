#!/usr/bin/env bash
# loading.sh PART <JOBS: for each job, the instructions of the whole emulated machine while its
# program's libraries load. It boots as a stick does, so that no wait for the host's files counts.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

x86_64-linux-gnu-gcc -O2 -D_GNU_SOURCE -shared -fPIC -nostdlib -fno-stack-protector \
    "$root/tests/stacks/loading.c" -o "$work/audit.so"
baremeter image - --env "LD_AUDIT=$work/audit.so" --netboot "$work" >"$work/said" 2>&1 ||
    { cat "$work/said" >&2 && false; }
cd "$work/baremeter"
"$("$root/emulator/build.sh")" -L /usr/share/seabios -L /usr/share/qemu -cpu max -m 1G \
    -icount shift=0,sleep=off -device "baremeter-pmu,part=$1" -display none -nic none -no-reboot \
    -serial file:serial -kernel kernel.bin -initrd files.cpio,jobs.txt -append end=reboot
sed -n 's/^loading \([0-9a-f]*\).*/0x\1/p' serial | xargs printf '%d\n'
