#!/usr/bin/env bats
# --target ssh and reboot, with Secure Boot off. The tests share one guest, and run in turn.

load ../helpers
load ../usb/helpers
load guest

setup_file() {
    make_guest 'index("secure-boot") | not'
    state >"$GUEST/state"
}

unchanged() {
    same "$(state)" "$(<"$GUEST/state")"
}

boot_id() {
    guest cat /proc/sys/kernel/random/boot_id
}

@test "it asks first, and checks room and BootNext, all before it changes anything" {
    before=$(boot_id)
    run -2 setsid -w baremeter selftest --target ssh:guest --ssh-args "-F $GUEST/ssh_config"
    holds "$output" "this reboots guest"
    holds "$output" "give --yes"
    run -2 script -qec "baremeter selftest --target ssh:guest --ssh-args '-F $GUEST/ssh_config'" \
        /dev/null <<<n
    holds "$output" "nothing was changed"

    truncate -s 190M large
    run -2 on_guest exec --yes --file large builtin:spin
    holds "$output" "KiB free, and this run needs"
    guest efibootmgr --quiet --bootnext 0
    run -2 on_guest selftest --yes
    holds "$output" "something else has chosen its next boot"
    guest efibootmgr --quiet --delete-bootnext
    guest mount -o remount,ro /boot/efi
    run -2 on_guest selftest --yes
    holds "$output" "mounted read-only"
    guest mount -o remount,rw /boot/efi
    same "$(boot_id)" "$before"
    unchanged
}

@test "one command brings a profile from the PMU, through sudo, and leaves nothing behind" {
    run -0 on_guest record --ssh-args '-l user' --yes -n 2000 -c 20000 builtin:spin
    holds "$output" seventy
    same "$(records sampling .source)" emulated
    shares_70_20_10
    unchanged
}

@test "after a hang, a panic, and a hang with interrupts off, the machine and the other results come back" {
    wreck=$(program wreck.c)
    printf '%s\n' "exec $wreck print first" "exec $wreck sleep" "exec --ring 0 $wreck panic" \
        "exec --ring 0 $wreck deaf" "exec $wreck print last" >my.jobs
    run -1 on_guest run --yes --boot deadline=20 my.jobs
    holds "$output" "job 2: guest reset before the log's end"
    holds "$output" "the deadline of 20 s has passed"
    holds "$output" "panic: machine check"
    holds "$output" "job 4: guest reset before the log's end"
    same "$(baremeter report --format output | xargs)" "first last"
    same "$(records log .machine.watchdog | xargs)" "intel-tco intel-tco intel-tco intel-tco"
    unchanged
}

@test "after a fault in the kernel's own start, Linux boots and the fault is shown" {
    mkdir x86_64
    cp "$BUILD"/baremeter{,-x86_64.bin} .
    spoil baremeter-x86_64.bin arch_start_cpus
    PATH=$PWD:$PATH run -1 on_guest selftest --yes
    holds "$output" "panic: invalid opcode in the kernel"
    unchanged
}

@test "after a power cut in a job, the run goes on by itself" {
    wreck=$(program wreck.c)
    printf '%s\n' "exec $wreck print kept" "exec $wreck sleep" >my.jobs
    on_guest run --yes --boot serial=auto my.jobs >output 2>&1 3>&- &
    tool=$!
    await_console '"job":2,'
    until mtype -i "$GUEST/disk@@1M" ::EFI/baremeter-once/run-0001.log | grep -q '"job":2,'; do sleep 1; done
    power_cut
    power_on
    status=0 && wait $tool || status=$?
    same "$status $(baremeter report --format output)" "1 kept"
    holds "$(<output)" "job 2: guest reset before the log's end"
    unchanged
}

@test "after a power cut at each step of the set-up, Linux boots, and the next run cleans up" {
    step() {
        guest "sh -c $(sed "$1" "$ROOT/host/targets/once/steps.sh" | jq -Rsr @sh) steps ${*:2}"
    }
    echo "exec $(program wreck.c) print orphan" >my.jobs
    baremeter image my.jobs --efi whole.efi --boot end=reboot --boot save-in=EFI/baremeter-once
    bytes=$(wc -c <whole.efi)

    # An entry with no BootNext, and a directory with half a file: the firmware starts neither.
    step '/--bootnext/,/did not keep/d' install "$bytes" baremeter.efi <whole.efi
    guest 'truncate -s 100000 /boot/efi/EFI/baremeter-once/baremeter.efi; sync'
    power_cut
    power_on
    step '' clean
    unchanged

    # No firmware took BootNext, as after kexec: it must not wait there for a later reboot.
    step '' install "$bytes" baremeter.efi <whole.efi
    run -1 step '' fetch "$(boot_id)"
    holds "$output" kexec
    unchanged

    # All is set up: the jobs run once, with no tool waiting for them.
    step '' install "$bytes" baremeter.efi <whole.efi
    power_cut
    power_on
    run -0 on_guest exec --yes "$(program wreck.c)" print next
    holds "$output" "an earlier run left its log on guest"
    same "$(baremeter report --format output recovered-*.log) $(baremeter report --format output)" "orphan next"
    unchanged
}

@test "--target reboot runs on the guest itself, and report finds the log afterwards" {
    mkdir -p tool/x86_64
    cp "$BUILD"/baremeter{,-x86_64.bin} tool/
    strip tool/baremeter
    cp -r "$BUILD"/x86_64/{built,builtin,kernel.elf} tool/x86_64/
    ldd tool/baremeter | awk '$3 ~ /^\// { print $3 }' | xargs cp -t tool
    tar c tool | guest tar x -o -C /boot/efi
    # shellcheck disable=SC2016 # it is for the guest's shell
    there='cd /boot/efi/tool; LD_LIBRARY_PATH=. XDG_CACHE_HOME=$PWD/cache ./baremeter'
    : >"$GUEST/console.out"
    run guest "$there record --target reboot --yes -o mine.log -n 1000 -c 20000 builtin:spin"
    holds "$output" "When Linux is back, run: baremeter report"
    await_linux
    run -0 guest "$there report"
    holds "$output" "1000 samples of cycles (emulated PMU)"
    run -0 guest "$there report mine.log"
    holds "$output" "1000 samples"
    unchanged
}
