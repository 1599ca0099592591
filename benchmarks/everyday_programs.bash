# A dozen installed programs, each with a job of some hundred million instructions. Sourcing this
# with BUILD as $1 makes a working directory with their inputs, and enters it.

export LC_ALL=C
PATH=$(realpath "$1"):/usr/bin:/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# Lines of made-up words, the common ones far more common, and the same on every machine.
mawk 'function next_below(n) { return (seed = seed * 16807 % 2147483647) % n }
    BEGIN { seed = 1
        for (w = 0; w < 20000; w++)
            for (n = 2 + next_below(8); n--;) word[w] = word[w] sprintf("%c", 97 + next_below(26))
        for (line = 0; line < 150000; line++)
            for (n = 8; n--;) printf "%s%s", word[next_below(1 + next_below(20000))], n ? " " : "\n"
    }' >large
head -n 40000 large >medium
head -n 12000 large >small

# command_of NAME: sets the array `command`.
# shellcheck disable=SC2016,SC2034 # other languages' variables; the caller reads it
command_of() {
    case $1 in
    sqlite3) command=(sqlite3 :memory: 'create table t as select value a, value * 7919 % 10007 b
        from generate_series(1, 40000); create index i on t(b);
        select count(*) from t x join t y on x.b = y.a') ;;
    python3) command=(python3 -S -c 'print(sum(len(str(i * i)) for i in range(250000)))') ;;
    xz) command=(xz -3 -T1 -kf small) ;;
    gzip) command=(gzip -kf medium) ;;
    jq) command=(jq -n '[range(25000) | {a: (. * 7919 % 1009)}] | group_by(.a) | length') ;;
    bzip2) command=(bzip2 -kf small) ;;
    zstd) command=(zstd --single-thread --no-asyncio -qf large) ;;
    sort) command=(sort --parallel=1 -S 64M -o sorted large) ;;
    perl) command=(perl -lane '$n{$_}++ for @F; END { print scalar keys %n }' medium) ;;
    mawk) command=(mawk '{ for (i = 1; i <= NF; i++) n[$i]++ } END { print n["a"] }' large) ;;
    sed) command=(sed -n 's/[aeiou][a-m]/X/gw changed' small) ;;
    md5sum) command=(md5sum large large large large) ;;
    esac
}

# counted TARGET EVENTS [OPTION...]: the command's counts, separated by spaces.
counted() {
    baremeter stat --target "$1" -x, -e "$2" "${@:3}" "${command[@]}" 2>errors >/dev/null ||
        { cat errors >&2 && return 1; }
    grep -E '^[0-9.]+,' errors | cut -d, -f1 | paste -sd' '
}
