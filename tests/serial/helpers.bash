# A serving machine at the end of the pty ./tty.

teardown() {
    [[ -z ${CABLE:-} ]] || kill "$CABLE"
}

# plug ONE_IN COMMAND...: the machine is COMMAND, and one byte in ONE_IN is dropped or flipped.
plug() {
    timeout 280 "$BUILD/tests/bad_line" tty "$@" 3>&- &
    CABLE=$!
    until [[ -e tty ]]; do sleep 0.05; done
}

# Sets $EMULATOR to a command that boots into the service, and lacks only a serial port.
emulator_command() {
    EMULATOR=("$("$ROOT/emulator/build.sh" --path)" -L /usr/share/seabios -L /usr/share/qemu
        -nodefaults -display none -m 128 -cpu max -device "baremeter-pmu,part=intel"
        -kernel "$BUILD/baremeter-x86_64.bin" -append serve)
}

# boot ONE_IN
boot() {
    emulator_command
    plug "$1" "${EMULATOR[@]}" -serial stdio
}

# Sets $sent to the bytes that a command puts on the line.
measure() {
    local before
    before=$(stat -c %s tty.sent)
    run -0 --separate-stderr "$@"
    sent=$(($(stat -c %s tty.sent) - before))
    echo "sent $sent bytes"
}

# await FILE TEXT
await() {
    for _ in {1..1200}; do
        ! grep -qsaF "$2" "$1" || return 0
        sleep 0.1
    done
    false
}
