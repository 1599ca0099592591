# What the Bats files share. Each test starts in an empty directory of its own.

bats_require_minimum_version 1.5.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
BUILD=$(cd "$ROOT" && realpath -m "${BUILD:-build}")
PATH=$BUILD:$PATH
# Hides this host's KVM, so that `auto` is the emulator everywhere.
export BAREMETER_SYSROOT=/nonexistent

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# program FILE [FLAG...]: builds tests/programs/FILE, once a run, and prints the executable's path.
program() {
    local source=$1 compiler=gcc directory
    shift
    [[ $source != *.cc ]] || compiler=g++
    directory=$BATS_SUITE_TMPDIR/$(cksum <<<"${ARCH:-} $*" | cut -d' ' -f1)
    local executable=$directory/${source%.*}
    if [[ ! -e $executable ]]; then
        mkdir -p "${executable%/*}"
        "${ARCH:-x86_64}-linux-gnu-$compiler" -O2 -g -fno-omit-frame-pointer -static -pthread \
            -D_GNU_SOURCE -I"$ROOT/include" "$ROOT/tests/programs/$source" "$@" \
            "$BUILD/${ARCH:-x86_64}/libbaremeter.a" -lm -o "$executable.$BASHPID" >&2 || return
        mv "$executable.$BASHPID" "$executable"
    fi
    echo "$executable"
}

# A filter that writes 10.0 as 10, as jq did by itself before 1.7.
PLAIN='walk(if type == "number" then . + 0 else . end)'

# records TYPE FILTER [LOG]: jq's FILTER on each record of that type.
records() {
    grep -a '^{"seq"' "${3:-baremeter.log}" | jq -r "select(.type == \"$1\") | $PLAIN | $2"
}

# same GOT WANTED
same() {
    [[ $1 == "$2" ]] || { printf 'wanted: %s\ngot:    %s\n' "$2" "$1" && false; }
}

# holds TEXT PART
holds() {
    [[ $1 == *"$2"* ]] || { printf 'wanted: %s\nin:     %s\n' "$2" "$1" && false; }
}

# shares NAME=SHARE... : in every profile of ${LOG:-baremeter.log}, each function has its share
# within three standard errors, and taken plus lost equals overflows with none lost.
shares() {
    local profiles
    profiles=$(baremeter report --format json "${LOG:-baremeter.log}" | jq -c '[.jobs[].profiles[]?]')
    jq -c '.[] | [.overflows, .taken, .lost, (.functions[:5][] | {(.name): .self})]' <<<"$profiles"
    jq -e --args 'length > 0 and all(.[]; . as $p | .samples as $n |
        .lost == 0 and .taken == .overflows and $n >= 1000 and
        all($ARGS.positional[] | split("="); .[0] as $name | (.[1] | tonumber) as $share |
            (([$p.functions[] | select(.name == $name).self] | add // 0) / $n - $share | fabs) <=
            3 * ($share * (1 - $share) / $n | sqrt)))' "$@" <<<"$profiles"
}

# The profile of tests/programs/split.c.
shares_70_20_10() {
    shares seventy=0.7 twenty=0.2 ten=0.1
}
