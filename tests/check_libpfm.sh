#!/usr/bin/env bash
# Encodes each name that both libpfm4 and Intel's lists have, by each of the two, and compares.
set -euo pipefail

if (($# != 1)); then
    echo "usage: check_libpfm.sh LINUX/tools/perf/pmu-events/arch/x86" >&2
    exit 2
fi

baremeter=${BUILD:-$(dirname "$0")/../build}/baremeter
tables=(nhm:nehalemep nhm_ex:nehalemex wsm:westmereep-sp wsm_dp:westmereep-dp snb:sandybridge
    snb_ep:jaketown ivb:ivybridge ivb_ep:ivytown hsw:haswell hsw_ep:haswellx bdw:broadwell
    bdw_ep:broadwellx bdw_ep:broadwellde skl:skylake skx:skylakex clx:cascadelakex icl:icelake
    icl:tigerlake icl:rocketlake icx:icelakex spr:sapphirerapids spr:emeraldrapids atom:bonnell
    slm:silvermont glm:goldmont tmt:snowridgex tmt:elkhartlake knl:knightslanding knm:knightslanding)

# names TABLE ARGUMENT...: the events and unit masks that `list` shows of tables that match.
names() {
    "$baremeter" list "${@:2}" | awk -v table="$1" '
        /^[^ ]/ { event = $2 ~ table ? toupper($1) : ""; if (event) print event }
        /^    \./ && event { print event toupper($1) }' | sort -u
}

# encodings ARGUMENT...: a line for each name on standard input.
encodings() {
    { xargs "$baremeter" encode "$@" || true; } | cut -d' ' -f2-
}

for table in "${tables[@]}"; do
    pmu=${table%:*} directory=$1/${table#*:}
    both=$(comm -12 <(names "^.$pmu" --pmu "$pmu") <(names json --events "$directory"))
    paste <(echo "$both") <(encodings --pmu "$pmu" --events "$directory" <<<"$both") \
        <(encodings --pmu "$pmu" <<<"$both") | sed "s/^/$table\t/"
done | awk -F'\t' '
    $4 ~ /^<not/ { refused++; print "refused:", $1, $2; next }
    $3 != $4 || !$3 { wrong++; print "wrong:", $1, $2, "is", $4, "and in the list", $3 }
    END { print NR " names: " refused + 0 " refused, " wrong + 0 " wrong"; exit wrong || NR < 6000 }'
