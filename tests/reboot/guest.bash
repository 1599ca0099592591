# A Debian under OVMF on the emulated PMU, reached by ssh on the loopback address. Its keys are made
# for each run. Load it after helpers and usb/helpers.
# shellcheck disable=SC2054

GUEST=$BATS_FILE_TMPDIR
# Under TCG, what these turn off takes seconds of each boot.
QUICK='mitigations=off nmi_watchdog=0 cryptomgr.notests nokaslr lpj=4000000 no_timer_check initcall_blacklist='
QUICK+=ftrace_check_for_weak_functions,tracer_init_tracefs,trace_eval_init,init_kprobe_trace,jent_mod_init
export XDG_CONFIG_HOME=$GUEST/config

make_disk() {
    local debian
    debian=$("$ROOT/tests/reboot/fetch.sh")
    ssh-keygen -q -t ed25519 -N '' -f "$GUEST/id"
    mkdir -p "$GUEST"/{root,esp}
    install "$ROOT/tests/reboot/init.sh" "$GUEST/root/init"
    cp "$GUEST/id.pub" "$GUEST/root/authorized_keys"
    cp -r "$debian"/{EFI,vmlinuz} "$GUEST/esp/"
    (cd "$GUEST/root" && cat "$debian/root.cpio" && find . | cpio --quiet -o -H newc -R 0:0) >"$GUEST/esp/initrd"
    printf '%s\n' "linux /vmlinuz console=ttyS0 quiet $QUICK" 'initrd /initrd' boot >"$GUEST/esp/EFI/debian/grub.cfg"
    truncate -s 200M "$GUEST/disk"
    echo 'start=2048, size=400000, type=uefi' | sfdisk -q --label gpt "$GUEST/disk"
    mformat -i "$GUEST/disk@@1M" -F -T 400000 -h 64 -s 32 ::
    mcopy -i "$GUEST/disk@@1M" -s "$GUEST"/esp/* ::
}

# The emulator has no user network, so an empty stock QEMU forwards the port. It reaches nothing else.
start_network() {
    local port
    for port in $(shuf -i 20000-32000 -n 20); do
        qemu-system-x86_64 -machine none -display none -daemonize -pidfile "$GUEST/network.pid" \
            -netdev "user,id=host,restrict=on,hostfwd=tcp:127.0.0.1:$port-:22" \
            -netdev "stream,id=guest,server=on,addr.type=unix,addr.path=$GUEST/cable" \
            -netdev hubport,id=a,hubid=0,netdev=host -netdev hubport,id=b,hubid=0,netdev=guest 3>&- && break
    done
    printf '%s\n' 'Host guest' 'HostName 127.0.0.1' "Port $port" 'User root' "IdentityFile $GUEST/id" \
        'IdentitiesOnly yes' 'BatchMode yes' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' \
        'LogLevel error' 'KexAlgorithms curve25519-sha256' >"$GUEST/ssh_config"
}

# make_guest FILTER: with the variables of the build of OVMF whose features pass it. The code is
# always the build without SMM, which under TCG starts in seconds; Debian 12's also has Secure Boot.
make_guest() {
    cp "$(firmware x86_64 'index("requires-smm") | not' executable)" "$GUEST/code"
    cp "$(firmware x86_64 "$1" nvram-template)" "$GUEST/variables"
    mkfifo "$GUEST/console.in"
    touch "$GUEST/console.out"
    make_disk
    start_network
    power_on
}

power_on() {
    : >"$GUEST/console.out"
    "$("$ROOT/emulator/build.sh")" "${EMULATOR[@]}" -device baremeter-pmu,part=intel \
        -machine q35 -m 512 -nodefaults -display none \
        -drive "if=pflash,format=raw,readonly=on,file=$GUEST/code" \
        -drive "if=pflash,format=raw,file=$GUEST/variables" -drive "format=raw,file=$GUEST/disk" \
        -netdev "stream,id=lan,server=off,addr.type=unix,addr.path=$GUEST/cable" \
        -device e1000,netdev=lan,romfile= -serial "pipe:$GUEST/console" \
        -daemonize -pidfile "$GUEST/guest.pid" 3>&-
    await_linux
}

# end_process NAME
end_process() {
    local pid
    pid=$(cat "$GUEST/$1.pid" 2>/dev/null) || return 0
    kill -9 "$pid"
    rm "$GUEST/$1.pid"
    timeout 20 tail --pid "$pid" -s 0.1 -f /dev/null || true
}

power_cut() {
    end_process guest
}

teardown_file() {
    power_cut
    end_process network
}

guest() {
    ssh -F "$GUEST/ssh_config" -oConnectTimeout=20 -oServerAliveInterval=10 guest "$@"
}

# await_console TEXT: since the last call of this or of power_on.
await_console() {
    local deadline=$((SECONDS + 900))
    until grep -aqF "$1" "$GUEST/console.out"; do
        ((SECONDS < deadline)) || { tail -c 2000 "$GUEST/console.out" && return 1; }
        sleep 0.5
    done
    cat "$GUEST/console.out" >>"$GUEST/console.all"
    : >"$GUEST/console.out"
}

await_linux() {
    await_console "the guest is ready"
}

# on_guest COMMAND ARG...: baremeter's, with the guest as its target.
on_guest() {
    baremeter "$1" --target ssh:guest --ssh-args "-F $GUEST/ssh_config" "${@:2}"
}

# All that a run must leave as it found it.
state() {
    guest 'efibootmgr -v | grep -v ^BootCurrent; find /boot/efi/EFI; find /boot/efi/EFI -type f | xargs md5sum'
}
