#!/usr/bin/env bash
# How fast installed programs start and get their files, and whether their counts repeat.
# Usage: files.sh BUILD
set -euo pipefail
PATH=$(realpath "$1"):$PATH
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT
export PYTHONHASHSEED=0

# timed WHAT MEGABYTES ARGUMENT...: the fastest of three runs of baremeter.
timed() {
    for _ in 1 2 3; do
        env time -f '%e %U %S' -o time baremeter "$3" --target emulator "${@:4}" >/dev/null 2>&1 </dev/null
        cat time
    done | sort -n | awk -v what="$1" -v size="$2" 'NR == 1 {
        printf "%-44s %5.2f s, %5.2f s of CPU", what, $1, $2 + $3
        print size ? sprintf(", %d MB/s", size / $1) : "" }'
}

# repeated COMMAND...: twenty boots.
repeated() {
    for _ in {1..20}; do
        baremeter stat --target emulator -e instructions:u,instructions:k,branches "$@" >/dev/null 2>&1 </dev/null
        grep -a '"type":"result"' baremeter.log | jq -c '[.values[:3][].value]'
    done | sort | uniq -c | awk -v what="${*##*/}" '{ printf "%-44s %d of 20 runs: %s\n", what, $1, $2 }'
}

timed "stat of a static program" 0 stat /bin/busybox true
timed "stat python3 -c pass" 0 stat /usr/bin/python3 -c pass
head -c 1G /dev/urandom >large
timed "1 GiB read, 128 KiB at a time" 1074 exec dd if=large of=/dev/null bs=128K
cat >map.c <<'END'
#include <fcntl.h>
#include <sys/mman.h>
int main(void)
{
    const volatile char *bytes = mmap(0, 1 << 30, PROT_READ, MAP_PRIVATE, open("large", O_RDONLY), 0);
    for (int at = 0; at < 1 << 30; at += 4096)
        bytes[at];
}
END
gcc -O2 map.c -o map
timed "1 GiB mapped, and each page touched" 1074 exec ./map
rm large
seq 1000000 >numbers
repeated /usr/bin/python3 -c pass
repeated zstd -T4 -B1M -1 -o /dev/null numbers
