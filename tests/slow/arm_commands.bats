#!/usr/bin/env bats
# The tool's commands on AArch64. Under -icount an instruction is also a cycle.
# shellcheck disable=SC2030,SC2031 # Bats sets $output

load arm

list() {
    printf '%s\n' "$@"
}

@test "the program chooses the architecture, and another one beside it is refused" {
    run -0 --separate-stderr baremeter exec "$BUSYBOX" uname -m
    same "$output" aarch64
    run -2 baremeter exec --arch x86_64 "$BUSYBOX" true
    holds "$output" aarch64
    run -2 baremeter exec --target emulator "$BUSYBOX" true
    holds "$output" "use --target qemu"
}

@test "the tool builds the Arm side on first use, and only then" {
    mkdir -p sources/{include,build} bin
    cp "$BUILD/baremeter" sources/build/
    ln -s ../include sources/build/include
    cat >bin/make <<END
#!/bin/sh
echo "\$*" >>"$PWD/calls"
mkdir "$PWD/sources/build/aarch64" && touch "$PWD/sources/build/aarch64/built"
cp "$BUILD/baremeter-aarch64.bin" "$PWD/sources/build/"
END
    chmod +x bin/make
    for _ in 1 2; do PATH=$PWD/bin:$PATH sources/build/baremeter exec "$BUSYBOX" true; done
    same "$(<calls)" "-s -C $PWD/sources ARCH=aarch64 BUILD=build"
}

@test "stat counts each ring apart, and names what the PMU lacks" {
    run -1 baremeter stat -x , -e instructions:u,instructions:k,instructions,instructions:hv \
        -e L1D_CACHE,stalled-cycles-frontend "$(program split.c)" 100
    mapfile -t counts < <(grep ',instructions' <<<"$output" | cut -d, -f1)
    # 100 rounds of 10,000 turns of two instructions, and glibc's start.
    ((counts[0] > 2000000 && counts[0] < 2020000 && counts[1] > 0))
    same "${counts[2]} ${counts[3]}" "$((counts[0] + counts[1])) 0"
    same "$(grep -c '^<not supported>' <<<"$output")" 2
    holds "$(baremeter report)" "has no event 0x04, by its PMCEID"
}

# call_tree.c draws its tree. With 30 turns, many samples fall where a frame is half built.
@test "call graphs hold in leaves and prologues, and every report is made" {
    baremeter record -g -e instructions:u -c 397 "$(program call_tree.c)" 2000 30
    baremeter report --format folded >stacks
    same "$(grep ';leaf ' stacks | cut -d' ' -f1 | cut -d';' -f2- | sed 's/descend/d/g' | xargs)" \
        "main;branch;leaf main;d;d;d;d;d;leaf main;d;d;d;d;leaf main;d;d;d;leaf main;d;d;leaf main;d;leaf"
    same "$(grep -E ';(descend|branch|holder)[ ;]' stacks | grep -vc '^call_tree;main;')" 0
    same "$(grep -c ';syscall\|;lock' stacks)" 0
    for format in text json csv barrelfish perf-script pprof svg html; do
        baremeter report --format $format >made
        [[ -s made ]]
    done
    holds "$(baremeter report --annotate leaf)" b.ne
}

@test "list and encode use libpfm4's table for the core, from any host" {
    run -0 --separate-stderr baremeter encode --pmu arm_n1 inst_retired:u L1D_CACHE_RD:k:hv \
        arm_n1::BR_RETIRED:k=0:u=1:hv=0 LL_CACHE cache-misses
    same "$output" "$(list 'arm_n1::INST_RETIRED:k=0:u=1:hv=0 0x8' \
        'arm_n1::L1D_CACHE_RD:k=1:u=0:hv=1 0x40' 'arm_n1::BR_RETIRED:k=0:u=1:hv=0 0x21' \
        'LL_CACHE 0x32' 'cache-misses 0x3')"

    for pmu in ac53 ac57 n1 n2 v1 v2 thunderx2 a64fx kunpeng xgene; do
        echo "list --pmu arm_$pmu CPU_CYCLES"
    done >all.jobs
    run -0 --separate-stderr baremeter run --arch aarch64 all.jobs
    same "$(grep -c '^CPU_CYCLES  \[arm_' <<<"$output")" 10

    for machine in cortex-a53:arm_ac53 cortex-a72:arm_ac57 neoverse-n1:arm_n1 max:common; do
        run -0 --separate-stderr on "-cpu ${machine%:*}" list inst_retired
        holds "$output" "INST_RETIRED  [${machine#*:}]"
    done
}

@test "Linux's event files are chosen by MIDR" {
    mkdir -p events/arm/n1
    echo 0x00000000410fd0c0,v1,arm/n1,core >events/mapfile.csv
    echo '[{"EventName": "SHARED", "EventCode": "0x11"}]' >events/common.json
    echo '[{"ArchStdEvent": "SHARED"}, {"EventName": "OWN", "EventCode": "0xC0"}]' >events/arm/n1/a.json
    run -0 --separate-stderr on "-cpu neoverse-n1" encode --events events shared own
    same "$output" "$(list 'SHARED 0x11' 'OWN 0xc0')"
}

# measure [OPTION...]: runs the snippets on standard input, each counting instructions as `i`.
measure() {
    sed 's/^/nanobench -e cpu\/event=8,name=i\/ /' >list.jobs
    run --separate-stderr on "-machine virtualization=on" run "$@" list.jobs
    rows=$(grep -v '^#' <<<"$output")
}

# Each check ends in UDF if it fails.
@test "nanobench sets up its registers as documented, and counts each copy" {
    local pause='.quad 0xF0B513B1C2813F04' resume='.quad 0xE0B513B1C2813F04'
    measure <<END
-asm '3*|add x0, x0, #1|; |4 // a comment'
-asm_init 'str x28, [x28]' -asm 'ldr x28, [x28]' -loop_count 3 -df -alignment_offset 8
-asm 'sub x0, x27, #0x80000; str x0, [x0]; str x0, [x26]; str x0, [x29]; str x0, [sp]' --ring 3
-asm 'orr x0, x16, x17; orr x0, x0, x30; cbz x0, 1f; udf #0; 1:' -u 1
-asm_init 'mov x16, 1; mov x17, 2; cmp x0, x0' -u 1 -basic -asm 'ccmp x16, 1, 0, eq; ccmp x17, 2, 0, eq; b.eq 1f; udf #0; 1:'
-asm_one_time_init 'dup z9.d, 5' -asm 'ptrue p0.d; lastb x0, p0, z9.d; cmp x0, 5; b.eq 1f; udf #0; 1:' -u 1
-asm 'mov sp, x0; msr tpidr_el0, xzr; msr daifset, 2; mrs x19, sctlr_el1' -u 1
-asm nop -u 300000 -loop_count 2 -n 1 -w 0
-asm 'nop; $pause; $resume' -no_mem -name short
-asm 'nop; $pause; 50*|nop|; $resume' -no_mem -name long
END
    same "$(head -n 8 <<<"$rows")" "$(list 'i: '{4,1,5,3,3,4,4,1}.00)"
    same "$(sed -n 9p <<<"$rows")" "$(sed -n 10p <<<"$rows")"
    same "$status" 0

    printf '# two events\r\n08 RETIRED\r\n1B\r\n' >events.txt
    run -0 --separate-stderr baremeter nanobench --arch aarch64 -asm 'mov x17, 17' -f -debug \
        -config events.txt
    holds "$output" "x17     0x0000000000000011"
    same "$(tail -n 4 <<<"$output")" "$(list 'Instructions retired: 1.00' 'Core cycles: 1.00' \
        'RETIRED: 1.00' '1B: <not supported>')"
}

@test "a bad snippet costs one row" {
    measure --timeout 0.02 --silence 100 <<'END'
-asm 'nop; udf #0'
-asm 'ldr x0, [x1]'
-asm 'nop; b .'
-asm 'nop; hvc #0'
-asm 'mrs x0, sctlr_el1' --ring 3
-asm '.byte 1'
-asm nop
END
    same "$rows" "$(list 'FAILED: undefined instruction at offset 4 of the snippet' \
        'FAILED: page fault on read (address 0x0) at offset 0 of the snippet' \
        'FAILED: timed out after 0.02 s at offset 4 of the snippet' \
        'FAILED: undefined instruction at offset 4 of the snippet' \
        'FAILED: undefined instruction at offset 0 of the snippet' \
        'FAILED: -asm or -code has 1 bytes, but each instruction has 4' 'i: 1.00')"
}

@test "the suite's A64 instructions each count as one, and absent ones are skipped" {
    baremeter bench --arch aarch64 -e instructions 'insn/*'
    same "$(records result '.values[] | select(.name == "instructions").value * 100 | round' |
        sort -n | uniq -c | xargs)" "50 100 1 200" # the division has an ORR beside it
    run -0 on "-cpu cortex-a53" bench 'insn/zadd/latency'
    holds "$output" "lacks SVE"
}

@test "the rest of the suite runs too" {
    baremeter bench --arch aarch64 'sys/*'
    same "$(records result 'select(.name == "sys/pmi-skid").values[0].value')" 0
    same "$(records result 'select(.name == "sys/tlbi").values[] | select(.name == "cycles").value')" 3
}

@test "a booted machine takes a program over its PL011" {
    run -0 --separate-stderr baremeter exec --silence 100 --target "cmd:timeout 200 \
qemu-system-aarch64 -machine virt -cpu cortex-a72 -nodefaults -display none -serial stdio \
-kernel $BUILD/baremeter-aarch64.bin -append serve" "$(program sum_below.c)" 100
    same "$output" 4950
}

@test "U-Boot boots what image writes" {
    echo "exec $(program sum_below.c) 100" >all.jobs
    baremeter image all.jobs --netboot card --boot end=poweroff
    mv card/baremeter card/extlinux
    timeout 200 qemu-system-aarch64 -machine virt,virtualization=on -cpu cortex-a72 -m 512M -smp 2 \
        -nodefaults -display none -serial file:capture -bios /usr/lib/u-boot/qemu_arm64/u-boot.bin \
        -drive file=fat:card,format=raw,if=virtio,readonly=on
    same "$(baremeter report --format output capture)" 4950
    same "$(records log '.cpus | length' capture)" 2
}
