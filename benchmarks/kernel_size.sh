#!/usr/bin/env bash
# The kernel's lines of code, without comments and blank lines.
set -euo pipefail
cd "$(dirname "$0")/.."

# row LABEL FIND-ARGUMENT...
row() {
    printf '%-44s %5d\n' "$1" "$(find "${@:2}" -type f \( -name '*.[chS]' -o -name '*.inc' \) -exec cat {} + |
        gcc -fpreprocessed -dD -E -P -w -x c - | grep -c '[^[:space:]]')"
}

row "Portable core" kernel -not -path 'kernel/linux/*'
row ". . . of which counters and samples" kernel/pmu
row "Linux calls" kernel/linux arch/x86_64/linux_calls.c
row "x86-64, with boot code and drivers" arch/x86_64 boot drivers -not -name linux_calls.c \
    -not -name 'devicetree.*' -not -name 'libfdt_*' -not -name 'pl011.*'
