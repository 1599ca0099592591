#!/usr/bin/env bats
# What --target ssh decides by itself. A script stands in for ssh, and runs nothing;
# `make test-reboot` has the real thing.

load helpers
load build/stand_in

# machine FACT...: ssh notes its arguments, and reports such a machine after a login script's chatter.
machine() {
    printf '%s\n' 'Welcome!' 'baremeter-once answers:' '[machine]' boot_id=1 arch=x86_64 \
        home=/efi/EFI/baremeter-once free_kib=99999 "$@" >answer
    # shellcheck disable=SC2016 # these are the script's
    stand_in ssh 'echo "$*" >>calls; cat answer'
}

# refused TEXT [ARG...]: with no terminal to ask on, selftest is refused with that text.
refused() {
    XDG_CONFIG_HOME=$PWD run -2 setsid -w baremeter selftest --target ssh:lab "${@:2}"
    holds "$output" "$1"
}

@test "options that cannot work there are refused before ssh runs" {
    machine
    refused "--cpus is for a virtual machine" --cpus 2
    refused "would keep the machine or its log from coming back" --boot end=halt
    refused "a whole number of seconds" --boot deadline=0
    refused "--ssh-args" --ssh-args "'"
    refused "written ssh:HOST" --target ssh
    [[ ! -e calls && ! -e baremeter.log ]]
}

@test "it shows what it will do, and without --yes only looks" {
    machine
    refused "give --yes" --target ssh://me@lab:2222 --ssh-args '-J gate' --ssh-args -4 \
        --boot deadline=2000
    holds "$output" "this reboots me@lab:2222"
    holds "$output" "to /efi/EFI/baremeter-once"
    holds "$output" "takes over 2000 s"
    [[ $(<calls) == "-J gate -4 "*" -- ssh://me@lab:2222 sh -c "*" probe" ]]
    same "$(wc -l <calls)" 1
}

@test "--silence replaces the time that it waits for the machine, with a longer one or a shorter" {
    machine
    # shellcheck disable=SC2016 # these are the script's
    stand_in ssh 'case $* in *boot_id) cat now ;; *probe) cat answer ;; *) head -2 answer ;; esac'
    echo 2 >now
    # Half an hour, and three deadlines of ten minutes.
    run -1 baremeter selftest --target ssh:lab --yes
    holds "$output" "waiting up to 3600 s"
    holds "$output" "lab is back, but baremeter saved no log"
    run -1 baremeter selftest --target ssh:lab --yes --silence 86400
    holds "$output" "waiting up to 86400 s"
    echo 1 >now
    run -1 baremeter selftest --target ssh:lab --yes --silence 0.0001
    holds "$output" "lab is not back after 0.0001 s (it has not rebooted)"
}

@test "a machine that does not suit is refused with the cause" {
    machine arch=aarch64
    refused "lab is aarch64, and these jobs are for x86_64" --yes
    machine free_kib=100
    refused "has 100 KiB free" --yes
    stand_in ssh 'echo "sudo: a password is required" >&2; exit 1'
    refused "needs root there, or sudo that asks no password" --yes
    stand_in ssh 'echo "Connection refused" >&2; exit 255'
    refused "lab: Connection refused" --yes
    stand_in ssh 'echo "This account is for git only."'
    refused "did not run our shell script" --yes
}

@test "under Secure Boot it signs only with a key that the machine trusts" {
    machine secure=true shim=/efi/EFI/debian/shimx64.efi
    refused "needs a key of your own"
    grep -E '^  (mkdir|openssl) ' <<<"$output" | sh -e
    refused "has not enrolled your key"
    key=$(openssl x509 -in baremeter/secure-boot.crt -outform DER | od -An -v -tx1 | tr -d ' \n')
    machine secure=true "owner_keys=00${key}00"
    refused "no shim"
    machine secure=true "firmware_keys=00${key}00"
    refused "signed with your key"
    echo garbage >baremeter/secure-boot.crt
    refused "is no certificate in PEM"
}
