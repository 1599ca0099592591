# What the tests of reports share.

# The names of tests/programs/split.c's functions in the executable that odd_names builds.
ODD_NAMES=('<script>' 'a;b c' '=1+1')

# odd_names: builds ./odd.
odd_names() {
    x86_64-linux-gnu-objcopy --redefine-sym "seventy=${ODD_NAMES[0]}" \
        --redefine-sym "twenty=${ODD_NAMES[1]}" --strip-debug \
        --remove-section .note.gnu.build-id "$(program split.c)" odd
    # objcopy splits its argument at the first =, so the third takes the place of a name as long.
    x86_64-linux-gnu-objcopy --redefine-sym 'ten=Q1+1' odd
    LC_ALL=C sed -i 's/\x00Q1+1\x00/\x00=1+1\x00/' odd
}

# profile FILTER [OPTION...]: jq's FILTER on the last profile of the JSON report.
profile() {
    baremeter report --format json "${@:2}" | jq -r "[.jobs[].profiles[]] | last | $1"
}

# share_is KEY NAME SHARE: in the last profile, the function's "self" or "total" samples are that
# share, within three standard errors.
share_is() {
    profile "{samples, got: ([.functions[] | select(.name == \"$2\").$1] | add // 0)}" |
        tee /dev/stderr | jq -e --argjson share "$3" \
        '(.got / .samples - $share | fabs) <= 3 * ($share * (1 - $share) / .samples | sqrt)'
}

# rewrite FILTER <LOG: the log's records as jq's FILTER leaves them, with CRCs from gzip.
rewrite() {
    local records record crc LC_ALL=C
    # Not through a pipe, from which `read` takes a byte at a time.
    records=$(grep -a '^{"seq"' | jq -ac "del(.crc) | $1")
    while IFS= read -r record; do
        crc=$(printf %s "${record%\}}" | gzip | tail -c8 | od -An -tx4 -N4 --endian=little)
        printf '%s,"crc":"%s"}\n' "${record%\}}" "${crc// /}"
    done <<<"$records"
}

# on_terminal COLUMNS ARG...: what `baremeter ARG...` shows on a terminal that is so wide.
on_terminal() {
    env -u COLUMNS script -qec "stty cols $1; baremeter ${*:2}" /dev/null </dev/null | tr -d '\r'
}

# fits COLUMNS TEXT
fits() {
    [[ $2 ]] && same "$(LC_ALL=C.UTF-8 grep -E "^.{$1}." <<<"$2")" ""
}
