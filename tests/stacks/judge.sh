#!/usr/bin/env bash
# judge.sh SAMPLES RECORD_OPTION... PROGRAM [ARG...]: holds the stacks of `record -g` against gdb's,
# in about that many samples spread over the run. Its last line is "judged N cut N wrong N".
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=$(dirname "$(command -v baremeter)")
export SAMPLES=$1
shift

logged() { grep -a '^{"seq"' layout.log | jq -r "select(.type == \"$1\") | $2"; }
record() { baremeter record -g -e instructions:u "$@" >/dev/null 2>errors; }

# A first run shows where the libraries go, and how long it all takes.
record -o layout.log "$@" || { cat errors >&2 && false; }
period=$(($(logged sampled .total) / SAMPLES))

# With sleep=off, the machine's clock would leap at each stop.
rm -f gdb.socket
record -o judged.log -c $period --silence 600 \
    --qemu-args "-S -icount sleep=on -chardev socket,id=gdb,path=gdb.socket,server=on,wait=off -gdb chardev:gdb" "$@" &
tool=$!
trap 'kill $tool 2>/dev/null || true' EXIT
until [[ -S gdb.socket ]]; do
    kill -0 $tool
    sleep 0.1
done
# Debug files would only slow it down.
gdb-multiarch -nx -batch -iex 'set debug-file-directory' -iex 'set debuginfod enabled off' -ex 'set confirm off' \
    -ex 'set backtrace past-main' -x "$here/judge.py" "$build/$(logged log .machine.arch)/kernel.elf"
wait $tool || { cat errors >&2 && false; }
