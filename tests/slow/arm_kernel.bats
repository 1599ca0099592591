#!/usr/bin/env bats
# The kernel on AArch64, against a PMU model that is QEMU's own.

load arm

@test "the portable parts test for no architecture" {
    run -1 grep -rE '__(x86_64|amd64|aarch64|arm|i386)__|str[a-z]*cmp\(.*"(x86_64|aarch64)"' \
        "$ROOT/kernel" "$ROOT/lib" "$ROOT/user/monitor"
}

@test "four cores under both GICs: a region counts exactly, and the profile is 70/20/10" {
    api=$(program api.c) split=$(program split.c)
    # api.c's region is 123 NOPs, 1,000 times over.
    cat >all.jobs <<JOBS
exec $api exact instructions:u,cycles:u
record -e instructions -c 10007 $split 1000
record -e cycles -c 10007 $split 1000
JOBS
    for cpu in cortex-a53 cortex-a72 neoverse-n1 max; do
        for gic in 2 3; do
            run -0 --separate-stderr on "-cpu $cpu -machine gic-version=$gic" run all.jobs
            same "$output" "exact 1000 1000"
            same "$(records log '"\(.source) \(.machine.gic) \(.machine.pmu_companion)"')" \
                "emulated v$gic yes"
            shares_70_20_10
        done
    done
}

@test "entered at EL2, it passes the self-test with 32-bit and 64-bit counters" {
    for machine in "cortex-a53 2 32" "max 3 64"; do
        read -r cpu gic bits <<<"$machine"
        run -0 --separate-stderr on "-cpu $cpu -machine virtualization=on,gic-version=$gic" selftest
        holds "$output" "entry_level=EL2"
        holds "$output" "counter 5: 200000 instructions, wraps at $bits bits, interrupts"
        holds "$output" "fixed counter 0: 200000 cycles, wraps at 64 bits, interrupts"
    done
}

@test "Debian's busybox gives the right digest while it is sampled" {
    run -0 --separate-stderr baremeter record -g -c 20000 --endpoint 64 --file "$BUSYBOX" \
        "$BUSYBOX" sha256sum "$BUSYBOX"
    same "$output" "$(sha256sum "$BUSYBOX")"
    same "$(records sampled '.taken > 1000 and .taken == .overflows and .lost == 0')" true
}

@test "EL0 reads every counter; sampling ones get companions, or a refusal" {
    for machine in "cortex-a72 32" "max 64"; do
        run -0 --separate-stderr on "-cpu ${machine% *}" exec "$(program aarch64/counters.c)"
        same "${lines[0]}" "counts 2000000 2000000 2000000 2000000 2000000 2000000 2000000"
        same "${lines[1]}" "register has ${machine#* } bits"
        same "${lines[2]}" "increments 17"
        holds "${lines[3]}" "all 6 are taken"
        same "${lines[4]}" "samples 300, 0 elsewhere"
    done
}

@test "a 32-bit counter gives the true count past 2^32" {
    # Under -icount a halted CPU's cycles go on, at one a nanosecond.
    on "-cpu cortex-a53" stat -x , -e '{cycles,r11}' "$(program aarch64/doze.c)" 2>counts
    cat counts
    same "$(grep -c '^10[01][0-9]\{8\},' counts)" 2
    same "$(grep '^[0-9]' counts | cut -d, -f1 | uniq | wc -l)" 1
}

@test "vector registers, rounding and TLS survive, and a task sees its CPU as on Linux" {
    for machine in "cortex-a53:d03, crc32" "max:51, crc32 atomics sve2"; do
        run -0 --separate-stderr on "-cpu ${machine%:*}" record -c 3000 --endpoint 16 \
            "$(program aarch64/state.c)"
        same "$output" "3000000, rounding kept, TLS 7, new code 42, part ${machine#*:}"
    done
}

@test "files, memory and bad pointers answer as Linux does, at EL0 and EL1" {
    printf 0123456789 >given
    "$(ARCH=x86_64 program linux_calls.c)" >linux
    printf 0123456789 >given
    for ring in 3 0; do
        baremeter exec --ring $ring --file given "$(program linux_calls.c)" | diff linux -
    done
}

@test "mappings, signals, timers, pipes and waits answer as Linux does, with and without SVE" {
    for name in mappings signals pipes; do
        "$(ARCH=x86_64 program $name.c)" | grep -vE 'MAP_32BIT|^x86 ' >>linux
        echo "exec $(program $name.c)" >>all.jobs
    done
    for cpu in cortex-a72 max; do
        on "-cpu $cpu" run --timeout 20 all.jobs | diff linux -
    done
}

@test "16 threads share one CPU, each with its own count" {
    run -0 --separate-stderr on "-cpu cortex-a72" exec "$(program threads.c)" share
    same "$(cut -d' ' -f2 <<<"$output" | xargs)" "$(seq 2100 100 3600 | xargs)"
}

@test "each bad end is named, and the next job still runs" {
    bad=$(program misbehave.c)
    for way in store trap hang recurse; do echo "record $bad $way"; done >all.jobs
    echo "exec $BUSYBOX echo alive" >>all.jobs
    run -1 --separate-stderr baremeter run --timeout 0.05 all.jobs
    same "$output" alive
    same "$(records exit '.cause // .how' | paste -sd,)" \
        "page fault on write,breakpoint,timeout,stack overflow,exited"
    same "$(records exit 'select(.job == 1).address')" 0x1234
}

@test "50,000 random system calls neither crash the kernel nor show its memory" {
    run --separate-stderr baremeter exec --memory 256M "$(program random_calls.c)" 1
    [[ $output =~ ^50[0-9]{3}\ calls,\ [0-9]{4,}\ accepted,\ 0\ leaks$ ]]
    same "$(baremeter exec "$(program random_frames.c)")" "2000 frames"
}

@test "threads run, move and stop under both GICs" {
    threads=$(program threads.c)
    echo "exec $threads move; exec $threads leave; exec $threads unmap
          exec --timeout 0.3 $threads hang; exec $threads fill" >all.jobs
    for machine in gic-version=2 gic-version=3,virtualization=on; do
        run -1 --separate-stderr on "-cpu cortex-a72 -machine $machine" run --cpus 4 all.jobs
        same "$output" "errors 0, on 2 1 3, then EINVAL
outlived main, ETIMEDOUT
4 CPUs, total 1800"
        same "$(records exit .how | xargs)" "exited exited faulted timeout exited"
    done
    # The second cluster of a GICv3 begins at CPU 16.
    run -0 --separate-stderr on "-cpu neoverse-n1" exec --cpus 20 "$threads" fill
    same "$output" "20 CPUs, total 57000"
}

@test "each thread is sampled on its own CPU" {
    baremeter record --cpus 4 -e cycles:u -c 200000 --endpoint 64 "$(program four_loops.c)"
    same "$(baremeter report --by cpu | grep -c %)" 4
    # With several CPUs, interrupts come as late as the host makes them, and may miss whole periods.
    same "$(records sampled '.taken > 4 and .taken + .lost == .overflows')" true
}

@test "with no PMU the timer samples, and the log says why" {
    on "-cpu cortex-a53,pmu=off" record -n 2000 builtin:spin
    same "$(records log '.cpus[0].pmu | "\(.source): \(.why_not)"')" "timer: the CPU reports no PMU"
    shares_70_20_10
}

@test "the bare image boots by itself on another board, with its devices elsewhere" {
    timeout 200 qemu-system-aarch64 -machine xlnx-versal-virt -m 256M -display none \
        -serial file:baremeter.log -kernel "$BUILD/baremeter-aarch64.bin" \
        -append "end=poweroff pmu=off stat builtin:selftest"
    same "$(records log '"\(.machine.board), \(.cpus | length) CPUs"')" \
        "Xilinx Versal Virtual development board, 2 CPUs"
    same "$(records exit .how)" exited
}

# boot_board CPU GIC JOBS: boots tests/aarch64's firmware and tree, until the log ends.
boot_board() {
    local image=$BUILD/baremeter-aarch64.bin
    aarch64-linux-gnu-gcc -nostdlib -static -Wl,-Ttext=0,--build-id=none \
        -DKERNEL_BYTES=$((($(stat -c %s "$image") + 15) / 16 * 16)) \
        "$ROOT/tests/aarch64/firmware.S" -o firmware.elf
    aarch64-linux-gnu-objcopy -O binary firmware.elf firmware.bin
    cpp -P -x assembler-with-cpp -DGIC="$2" -DJOBS="\"$3\"" "$ROOT/tests/aarch64/board.dts" |
        dtc -q -o board.dtb
    cp "$image" image.bin
    : >baremeter.log
    timeout 100 qemu-system-aarch64 -nodefaults -display none -cpu "$1" -smp 4 -m 256M \
        -machine virt,secure=on,virtualization=on,highmem=off,gic-version="$2" -bios firmware.bin \
        -device loader,file=image.bin,addr=0x48280000,force-raw=on \
        -device loader,file=board.dtb,addr=0x41000000,force-raw=on \
        -chardev file,id=log,path=baremeter.log -device pci-serial,chardev=log,addr=5 3>&- &
    while kill -0 $! && ! grep -aq '"type":"end".*}\|panic' baremeter.log; do sleep 0.2; done
    kill $!
    cut -c-200 baremeter.log
}

@test "behind secure firmware, with dirty registers, a spin table and a 16550" {
    for machine in "cortex-a72 2 Cortex-A72" "max 3 QEMU"; do
        read -r cpu gic name <<<"$machine"
        boot_board "$cpu" "$gic" "record -n 50 -c 1000000 --cpu 1 builtin:spin"
        same "$(records log '.machine | "\(.board) \(.entry_level) \(.cpu | split(" ")[0])"')" \
            "Test board EL2 $name"
        # 128 MiB, less 32 reserved and the kernel's own.
        same "$(records log '.machine.memory_bytes / 1048576 | . > 80 and . < 96')" true
        same "$(records log '[.cpus[].pmu | .why_not // (.counters | length)] | @csv')" \
            "6,6,\"the device tree gives no interrupt for this CPU's PMU\""
        holds "$(records log .machine.cpus_not_started)" "1 of 4"
        same "$(records sampled '.taken >= 50')" true
    done
}
