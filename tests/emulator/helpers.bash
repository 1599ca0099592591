# Runs tests/emulator/guest.c on the emulator.

bats_require_minimum_version 1.5.0

setup_file() {
    QEMU=$(emulator/build.sh)
    export QEMU
}

setup() {
    clock=(-icount "shift=0,sleep=off")
}

without_icount() {
    clock=()
}

# guest PART COMMAND...: the guest's answers, joined by semicolons.
guest() {
    timeout 120 "$QEMU" -L /usr/share/seabios -L /usr/share/qemu -nodefaults -display none \
        -no-reboot -cpu max -m 32 "${clock[@]}" -device "baremeter-pmu,part=$1" -debugcon stdio \
        -device isa-debug-exit,iobase=0xf4 -kernel "$BUILD/emulator/guest" -append "${*:2}" \
        </dev/null 2>&1 | paste -sd';'
}

# expect ANSWERS PART COMMAND...
expect() {
    local answers
    answers=$(guest "${@:2}")
    echo "${*:2}"$'\n'"  wanted $1"$'\n'"  got    $answers"
    [[ $answers == "$1" ]]
}
