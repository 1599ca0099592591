#!/usr/bin/env bash
# seeds.sh BUILD DIRECTORY: writes a few good inputs for each fuzzer into DIRECTORY/NAME.
# They hold no time, path or owner, so that a seeded round repeats.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "$1" && pwd)
rm -rf "${2:?}"
mkdir -p "$2"/{job,log,event,config,upload,archive,elf,boot,mappings,unwind,paths,loader,requests,signal_frame}
cd "$2"

# words NUMBER...: each as 32 bits, little-endian.
words() {
    local word
    for word; do
        printf '%b' "$(printf '\\x%02x' $((word & 255)) $((word >> 8 & 255)) $((word >> 16 & 255)) $((word >> 24)))"
    done
}

# Every command's example.
for command in $("$build/baremeter" help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\).*/\1/p'); do
    "$build/baremeter" "$command" --help | sed -n '$s/^  baremeter //p' >"job/$command"
done
cp "$root/examples/usb.jobs" job/
printf 'exec "a b" \\\r\n $%s; stat -r 2 -x, p # c\r\n' "'\\x01\\n'" | iconv -t UTF-16 >job/unicode

# A job at a time, to keep them short.
for log in "$root"/tests/data/logs/*.log; do
    grep -a '^{"seq"' "$log" | jq -c 'del(.machine.raw, .crc) |
        if .type == "kprof" then .columns = {bucket: [0, 9], samples: [1, 2]}
        elif .columns then .count = 2 | .columns = {name: [97, 98], cpu: [0, 1], depth: [1, 2],
            callers: [1, 2, 3], tops: [1, 0], top_slot: [0], top_value: [4198420]} |
            if .order then .order = "CAI=" |
                .columns += {ip_step: [4198400, 10], context: [0, 1], samples: [1, 1]}
            else .columns.ip = [4198400, 4198410] end
        else . end' >log/all
    for job in $(jq '.job // empty' log/all | uniq); do
        jq -c "select((.job // $job) == $job)" log/all >"log/${log##*/}.$job"
    done
    rm log/all
    head -c 4000 "$log" >"log/${log##*/}"
done
jq -nc '{type: "log"}, ({bytes: [1, 32], wide: [1e-320, 1.7e308], below: [-1e20, -1e20], peer: [1, 2]} |
    to_entries[] | .key as $axis | .value as $runs | (0, 1) as $i | {type: "result", job: 1, kind: "bench",
    name: $axis, $axis, cpu: 0, parameter: (1 + 3 * $i), values: [{name: "ns", value: $runs[$i], $runs}]}),
    {type: "result", job: 1, kind: "bench", level_of: "peer", values: [{value: 2048, unit: "bytes"}]}' >log/sweeps

printf '%s\n' '{cycles:u,r1c0},cpu/event=0xb7,umask=1,offcore_rsp=0x10,name=a/k,L1-dcache-loads' \
    'ratio=(cycles + 1e3) / -"branches"' >event/lists
printf '%s\n' 'inst_retired.any_p:c=1:i,RETIRED_UOPS:u,task-clock,cpu/cycles,inv/' >event/names
for file in $(cd "$root/tests/data/events" && find . -type f); do
    { printf 'cycles\n\n' && cat "$root/tests/data/events/$file"; } >"event/${file//[.\/]/_}"
done

printf '# c\r\nC0.00 A\nB7.01.CTR=0.CMSK=2.INV.EDG.TakenAlone.MSR_RSP0=0x10001 B\n1C7.00 C\n' >config/events
printf 'msr_0xE01=0x20000000.msr_700=0x408F34 msr_706 LLC\nmsr_611 ENERGY\n' >config/registers
printf 'l: add rax, 1; |3 2*|nop; 3*|dec rcx|| # c\njnz l' >config/snippet

printf '\0\0\0\5hello\1\0\0\4\1\5\0\1\2\1\0\2\0\0@abcdefghijklmno\n' >upload/frames

x86_64-linux-gnu-gcc -c "$root/tests/conformance/loop.S" -o loop.o
x86_64-linux-gnu-gcc -nostdlib -static -Wl,--build-id,-n,--no-warn-rwx-segments loop.o -o elf/fixed
x86_64-linux-gnu-gcc -nostdlib -static-pie -Wl,-z,noseparate-code,-z,norelro loop.o -o elf/pie
cp elf/* archive/
cp elf/* loader/
# shellcheck disable=SC2016 # the dynamic loader expands it
x86_64-linux-gnu-gcc -nostdlib -shared -s -Wl,-z,noseparate-code,-z,norelro,-e,_start,--no-as-needed \
    -Wl,-rpath,'$ORIGIN/lib:/proc/self' loop.o -lc -o loader/needy
printf '\0\200\100\201\210\0\0\1\200\101\210\0\0\0\5\200\100\200\101\0\0' >paths/rename
printf 'Rgiven/f\0' >requests/read
printf 'Dgiven\0' >requests/list
{ printf 'Kkept\0a/b\0' && words 0 0 2 0 0x81a4 0 && printf hi; } >requests/keep
printf '\2\0\77\3\0\5\0\1\1\4\4\1\3\5\0\0' >mappings/split
cat elf/fixed elf/fixed >upload/same
chmod 644 config/*
touch -d @0 config/*
(cd config && printf 'events\nsnippet\n' | cpio --quiet -o -H newc --reproducible -R 0:0) >archive/cpio

# The input lies at 0x100.
{ words 0x4c 0 0 0 0x178 1 0x150 0 0 0 0 24 0x160 0 0 0 0 0 0 0 4096 8192 0 0 20 0 0 0x100000 0 1 &&
    printf 'image baud=9600 pmu=off exec'; } >boot/multiboot1
words 0 0 1 12 0x313d61 0 3 16 4096 8192 6 40 24 0 0 0 0x100000 0 1 0 \
    8 40 0 0 0 0 0 0x120 0 0 14 16 0 0 0 8 >boot/multiboot2
{ printf RSDT && words 40 0 0 0 0 0 0 0 0x128 && printf FACP && words 200 &&
    printf '\x08\\_S5_\x12\x07\x04\x0a\x05\x0a\x05\0\0'; } >boot/acpi
dtc -q -o boot/tree - <<'END'
/dts-v1/;
/memreserve/ 0x3000 0x1000;
/ {
    #address-cells = <1>; #size-cells = <1>;
    chosen { bootargs = "pmu=off"; stdout-path = "/bus/uart:9600"; linux,initrd-end = <9>; };
    memory { device_type = "memory"; reg = <0 0x100000>; };
    reserved-memory { #address-cells = <1>; #size-cells = <1>; ranges; a { reg = <0 4096>; }; };
    cpus { cpu { device_type = "cpu"; reg = <1>; }; };
    bus { #address-cells = <1>; #size-cells = <1>; ranges = <0 0x9000 0x1000>;
        uart { compatible = "arm,pl011"; reg = <0 16>; }; };
};
END

for arch in x86_64 aarch64; do
    "$arch-linux-gnu-gcc" -O2 -shared -fPIC -nostdlib -s "$root/tests/programs/hard_stacks.c" \
        -Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16,--build-id=none -o "unwind/$arch"
done
words 8 0 0 0 16 8 0xfff8 0x10000 >unwind/rules
words 0xffff00b8 0xffff03c0 >signal_frame/flags
