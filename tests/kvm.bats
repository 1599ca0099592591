#!/usr/bin/env bats
# The kvm target, auto and doctor, on prepared /dev, /proc and /sys trees. No KVM guest is started:
# tests/kvm/qemu.sh stands in. The trees' names are those of Linux's sysfs ABI.
# shellcheck disable=SC2154 # run sets $stderr

load helpers
load build/stand_in

QEMU=$ROOT/tests/kvm/qemu.sh
PMUS=host/sys/bus/event_source/devices

put() {
    mkdir -p "host${1%/*}"
    echo "$2" >"host$1"
}

# Each test starts from an Intel host on which all is well.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export BAREMETER_SYSROOT=$PWD/host
    put /proc/sys/kernel/arch x86_64
    put /proc/cpuinfo $'processor\t: 0\nflags\t\t: fpu vmx arch_perfmon\nvmx flags\t: ept'
    put /proc/sys/kernel/nmi_watchdog 0
    put /sys/module/kvm/parameters/enable_pmu Y
    put /dev/kvm ''
    mkdir -p $PMUS/{cpu,software}
}

# refuses PART...: doctor says no to kvm, in these words, and auto falls back.
refuses() {
    run -1 "${AS[@]}" baremeter doctor --target kvm
    holds "$output" "kvm           no "
    for part in "$@"; do holds "$output" "$part"; done
    run -0 "${AS[@]}" baremeter doctor
    holds "$output" "--target auto chooses emulator."
}

@test "on a good host auto is kvm, with the host's PMU, and counts are labelled virtual" {
    run -0 baremeter doctor
    holds "$output" "kvm           yes"
    holds "$output" "--target auto chooses kvm."

    run -0 --separate-stderr baremeter record --qemu "$QEMU" -c 10000 "$(program split.c)" 1000
    holds "$(<arguments)" "-accel kvm -cpu host,pmu=on,host-cache-info=on,migratable=no "
    [[ $(<arguments) != *-icount* ]]
    holds "$stderr" "target kvm, source virtual"
    same "$(records log .source) $(records sampling .source)" "virtual virtual"
    shares_70_20_10
}

@test "each vCPU is pinned to a host CPU of its own, with CPU 0 taken last" {
    mapfile -t allowed < <(taskset -cp $$ | sed 's/.*: //' | tr , '\n' |
        while IFS=- read -r first last; do seq "$first" "${last:-$first}"; done)
    ((${#allowed[@]} >= 2)) || skip "this host has one CPU"
    order=("${allowed[0]}" "${allowed[1]}")
    ((order[0])) || order=("${allowed[1]}" 0)

    taskset -c "${allowed[0]},${allowed[1]}" baremeter exec --target kvm --qemu "$QEMU" --cpus 2 \
        "$(program misbehave.c)" hang 2>errors 3>&- &
    tool=$!
    until grep -qs 'target kvm' errors || ! kill -0 $tool; do sleep 0.1; done
    pinned=$(for n in 0 1; do
        awk '/^Cpus_allowed_list/ { print $2 }' "$(grep -l "^Name:.CPU $n/" /proc/"$(<pid)"/task/*/status)"
    done | xargs)
    kill $tool
    same "$pinned" "${order[*]}"

    run -2 taskset -c "${allowed[0]}" baremeter stat --target kvm --qemu "$QEMU" --cpus 2 builtin:spin
    holds "$output" "--cpus 2 needs as many host CPUs"
}

@test "a QEMU that cannot start KVM is named, and CPUs that cannot be pinned are refused" {
    printf '#!/bin/sh\necho "failed to initialize kvm" >&2\nexit 1\n' >broken
    chmod +x broken
    run -2 baremeter stat --qemu ./broken builtin:spin
    holds "$output" "failed to initialize kvm"
    holds "$output" "broken exited with status 1"
    run -1 baremeter stat --qemu "$QEMU" --qemu-args '-smp 3' builtin:spin
    holds "$output" "give a guest's CPUs with --cpus"
}

@test "no /dev/kvm: the remedy is the vendor's module, or the container's device" {
    rm host/dev/kvm
    refuses "modprobe kvm_intel"
    put /proc/cpuinfo $'flags\t\t: fpu svm_lock svm'
    refuses "modprobe kvm_amd"
    mkdir -p host/sys/class/misc/kvm
    refuses "--device /dev/kvm"
    run -2 baremeter stat --target kvm --qemu "$QEMU" builtin:spin
    [[ ! -e arguments ]]
}

@test "no access to /dev/kvm" {
    chmod 0 host/dev/kvm
    # Root gives up its right to any file.
    ((EUID)) || AS=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
    refuses "you may not use" "setfacl"
    ((EUID == 0)) || return 0
    chown nobody:daemon host/dev/kvm
    chmod 660 host/dev/kvm
    refuses "usermod -aG daemon"
}

@test "no VMX or SVM, even with a /dev/kvm" {
    put /proc/cpuinfo $'flags\t\t: fpu svm_lock'
    refuses "firmware's setup"
    put /proc/cpuinfo $'flags\t\t: fpu hypervisor'
    refuses "nested virtualization"
}

@test "enable_pmu off, no host PMU, and a hybrid host" {
    rm host/sys/module/kvm/parameters/enable_pmu # as on older kernels
    run -0 baremeter doctor --target kvm
    put /sys/module/kvm/parameters/enable_pmu N
    refuses "options kvm enable_pmu=Y"
    rmdir $PMUS/cpu
    refuses "Linux has no PMU"
    mkdir $PMUS/cpu_{core,atom}
    refuses "hybrid CPU" "baremeter image"
}

@test "without a PMU auto passes kvm over, and kvm by name runs on the timer" {
    rmdir $PMUS/cpu
    run -0 baremeter record -n 10 builtin:spin
    holds "$output" "target emulator"
    PART=intel,version=0 run -0 baremeter record --target kvm --qemu "$QEMU" -n 10 builtin:spin
    holds "$output" "only the timer will work"
    same "$(records log .source)" timer
}

@test "the NMI watchdog is a warning" {
    put /proc/sys/kernel/nmi_watchdog 1
    run -0 baremeter doctor --target kvm
    holds "$output" "sysctl kernel.nmi_watchdog=0"
    run -0 baremeter record --qemu "$QEMU" -n 10 builtin:spin
    holds "$output" "warning: the NMI watchdog"
}

@test "make debug keeps off KVM, whose guest would run before gdb has come" {
    stand_in gdb 'echo "$*" >calls'
    stand_in qemu-system-x86_64 'exit 1'
    "$ROOT/scripts/debug.sh" "$BUILD" record -n 10 builtin:spin
    holds "$(<calls)" "hbreak kernel_main"
}

@test "an Arm host runs no x86 guest under KVM" {
    put /proc/sys/kernel/arch aarch64
    refuses "only this host's aarch64 code"
}

@test "doctor builds nothing for another architecture" {
    mkdir copy
    cp "$BUILD/baremeter" copy
    ln -s /nonexistent copy/include
    run -1 copy/baremeter doctor --arch aarch64 --target qemu --qemu true
    holds "$output" "baremeter-aarch64.bin is missing: run make ARCH=aarch64"
}

@test "doctor names missing tools with their packages, and serial adapters" {
    put /dev/ttyUSB0 ''
    run -1 env PATH=/nonexistent XDG_CACHE_HOME=/nonexistent "$BUILD/baremeter" doctor
    holds "$output" "cannot find qemu-system-x86_64"
    holds "$output" "sudo apt install xorriso"
    holds "$output" "you can use the adapter $PWD/host/dev/ttyUSB0"
    holds "$output" "auto chooses nothing"
    run -1 baremeter doctor --target serial:absent
    holds "$output" "absent: No such file"
}
