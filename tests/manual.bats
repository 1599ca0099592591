#!/usr/bin/env bats
# The manual page and bash completion. What they should hold comes from --help.

load helpers

commands() {
    baremeter help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\).*/\1/p'
}

# long_options COMMAND
long_options() {
    baremeter "$1" --help | sed -n '/^Options/,/^Example/s/^  \(-., \|    \)\(-[^ ]*\).*/\2/p'
}

# offers LINE: the completions at its end, sorted.
offers() {
    COMP_LINE=$1 COMP_POINT=${#1} _baremeter
    printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort | xargs
}

@test "the other tests can read --help" {
    holds " $(commands | xargs) " " record report "
    holds " $(long_options stat | xargs) " " --event --repeat "
    holds " $(long_options stat | xargs) " " --target "
}

@test "the manual page is clean roff, with every command, option and example" {
    baremeter help --man >baremeter.1
    same "$(groff -man -ww -z baremeter.1 2>&1)" ""
    page=$(groff -man -Tutf8 -rLL=300n -P-cbou baremeter.1)
    for command in $(commands); do
        holds "$page" "$command [OPTION...]"
        holds "$page" "$(baremeter "$command" --help | tail -n 1 | cut -c3-)"
        for option in $(long_options "$command"); do holds "$page" " $option"; done
    done
}

@test "bash completes commands, options and targets, and leaves the rest to file names" {
    eval "$(baremeter help --bash)"
    same "$(offers 'baremeter ')" "$(commands | xargs)"
    same "$(offers 'baremeter help rec')" record
    for command in $(commands); do
        all=" $(offers "baremeter $command -") "
        for option in $(long_options "$command"); do holds "$all" " $option "; done
    done
    same "$(offers 'baremeter stat -e cycles:u --ta')" --target
    same "$(offers 'baremeter stat --target se')" serial:
    same "$(offers 'baremeter stat --target=k')" kvm
    same "$(offers 'baremeter stat --target serial:/dev/')" ""
    same "$(offers 'baremeter record -o ')" ""
    same "$(offers 'baremeter record -g ./program --ta')" ""
    same "$(offers 'baremeter report saved.log --form')" --format
    same "$(offers 'baremeter nonsense -')" ""
}
