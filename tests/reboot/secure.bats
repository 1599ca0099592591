#!/usr/bin/env bats
# --target ssh with Secure Boot on, Microsoft's keys in the firmware, and Debian's shim.

load ../helpers
load ../usb/helpers
load guest

setup_file() {
    make_guest 'index("enrolled-keys")'
    state >"$GUEST/state"
}

# answer TEXT KEYS: at the console, once it shows that text.
answer() {
    await_console "$1"
    sleep 2
    printf '%b' "$2" >"$GUEST/console.in"
}

@test "the tool's own instructions make and enrol a key, and a signed image then runs" {
    holds "$(guest mokutil --sb-state)" "SecureBoot enabled"
    run -2 on_guest selftest --yes
    holds "$output" "needs a key of your own"
    grep -E '^  (mkdir|openssl) ' <<<"$output" | sh -e

    run -2 on_guest selftest --yes
    holds "$output" "has not enrolled your key"
    grep '^  openssl ' <<<"$output" | sh -e
    guest 'cat >baremeter.cer' <baremeter.cer
    printf 'once\nonce\n' | guest "$(sed -n 's/^  sudo //p' <<<"$output")"
    guest 'mokutil --timeout -1; reboot'
    answer "Enroll MOK" '\e[B\r'
    answer "View key 0" '\e[B\r'
    answer "Enroll the key(s)?" '\e[B\r'
    answer "Password" 'once\r'
    answer "Reboot" '\r'
    await_linux

    run -0 on_guest record --yes -n 2000 -c 20000 builtin:spin
    holds "$output" "signed with your key"
    shares_70_20_10
    holds "$(guest mokutil --sb-state)" "SecureBoot enabled"
    same "$(state)" "$(<"$GUEST/state")"
}

@test "the signature covers the jobs: shim starts a signed stick, and refuses it with a job changed" {
    power_cut
    image "exec $(program wreck.c) print signed" --sign "$XDG_CONFIG_HOME/baremeter/secure-boot" \
        --shim "$GUEST/esp/EFI/debian/shimx64.efi" --boot end=poweroff
    # shellcheck disable=SC2054
    secure=(-machine q35
        -drive "if=pflash,format=raw,readonly=on,file=$GUEST/code"
        -drive "if=pflash,format=raw,snapshot=on,file=$GUEST/variables" "${STICK[@]}")
    cp usb.img fresh.img
    pc "${secure[@]}"
    same "$(mtype -i "$(fat)" ::run-0001.log | baremeter report --format output -)" signed

    LC_ALL=C sed 's/print signed/print forged/g' fresh.img >usb.img
    switch_on "${secure[@]}" -serial "file:$GUEST/console.out"
    await_console "Security Violation"
    switch_off
    run -1 mdir -i "$(fat)" ::run-0001.log
}
