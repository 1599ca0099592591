#!/usr/bin/env bash
# Usage: libraries.sh MODULES ARCHIVES LINKER...
# Names every library that is missing, before a compiler stops at the first. MODULES are
# pkg-config's, for the tool. ARCHIVES are -l flags, for the monitor, which LINKER links statically.
set -euo pipefail

missing=()
for module in $1; do
    pkg-config --exists "$module" || missing+=("$module, by pkg-config's name")
done
for flag in $2; do
    "${@:3}" -static -nostdlib -r -x c /dev/null -x none "$flag" -o /dev/null 2>/dev/null ||
        missing+=("lib${flag#-l}.a, a static library")
done
((${#missing[@]})) || exit 0

echo "The build lacks these. docs/install.md says where to get them." >&2
printf '    %s\n' "${missing[@]}" >&2
exit 1
