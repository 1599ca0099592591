#!/usr/bin/env bash
# Usage: layers.sh ORDER FILE...
# Fails on an #include that goes against ORDER. Each line of that file is a layer, the lowest first,
# and lists parts: folders or files, by the start of their paths. A file belongs to the part that
# matches most of its path, and may include its own part and those of earlier lines.
set -euo pipefail

# shellcheck disable=SC2016 # these are awk's fields
exec awk -v order="$1" '
function part_of(path,    part, best) {
    for (part in layer)
        if (index(path, part) == 1 && length(part) > length(best))
            best = part
    return best
}
function complain(text) {
    print FILENAME ":" FNR ": " text " (" order ")" >"/dev/stderr"
    failed = 1
}
FILENAME == order {
    for (i = 1; i <= NF && $i != "#"; i++)
        layer[$i] = FNR
    next
}
FNR == 1 && (own = part_of(FILENAME)) == "" { complain("no layer holds this file") }
own != "" && $1 == "#include" {
    used = part_of(substr($2, 2))
    if (used != "" && used != own && layer[used] >= layer[own])
        complain(own " may not use " used)
}
END { exit failed }' "$@" </dev/null
