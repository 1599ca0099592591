#!/usr/bin/env bash
# run.sh BUILD [MODULE...]: of the cases of CPython's suite that pass on Linux with no child process
# or socket, counts those that pass on the emulator. Only those in known.txt may fail.
set -euo pipefail
export LC_ALL=C
baremeter=$(realpath "$1/baremeter") here=$(realpath "${0%/*}")
shift
(($#)) || set -- os posix fileio file stat glob tempfile shutil genericpath posixpath filecmp mmap \
    fcntl resource pwd grp select poll selectors signal time thread threading threadsignals
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

passed() {
    awk '$1 == "pass" { print $2 }' "$1" | sort -u
}

status=0
for module; do
    /usr/bin/python3 "$here/cases.py" "$module" >linux 2>/dev/null </dev/null || true
    "$baremeter" exec --target emulator --timeout 100 /usr/bin/python3 "$here/cases.py" "$module" \
        >ours 2>errors </dev/null || tail -n 3 errors
    comm -23 <(passed linux) <(passed ours) >missing
    wanted=$(passed linux | wc -l)
    printf '%-16s %4d of %4d\n' "$module" $((wanted - $(wc -l <missing))) "$wanted" | tee -a table
    ((wanted)) || status=1
    while read -r name; do
        grep -F "fail $name " ours || echo "no result: $name"
        status=1
    done < <(grep -vEf <(grep '^[^#]' "$here/known.txt") missing)
done
awk '{ ours += $2; all += $4 } END { printf "%-16s %4d of %4d\n", "in all", ours, all }' table
exit $status
