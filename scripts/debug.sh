#!/usr/bin/env bash
# debug.sh BUILD COMMAND [ARG...]: runs a baremeter command with gdb attached to the x86 kernel.
set -euo pipefail
build=$1 command=$2
shift 2

directory=$(mktemp -d)
socket=$directory/gdb
# A session of its own, so that Ctrl-C reaches gdb alone. The kvm target would not wait for gdb.
setsid "$build/baremeter" "$command" --target emulator \
    --qemu-args "-S -gdb unix:$socket,server=on,wait=off" "$@" &
tool=$!
trap 'kill "$tool" 2>/dev/null || true; wait; rm -rf "$directory"' EXIT
until [[ -S $socket ]]; do
    kill -0 "$tool" 2>/dev/null || exit 1
    sleep 0.1
done

gdb -q "$build/x86_64/kernel.elf" -ex "target remote $socket" -ex 'hbreak kernel_main' -ex continue
