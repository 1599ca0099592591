#!/usr/bin/env bash
# Usage: need.sh PACKAGE...          installs those that are missing
#        need.sh --show PACKAGE...   prints how a user would install them all
# The names are Debian's, and packages.txt has those of other distributions.
set -euo pipefail
export LC_ALL=C

# shellcheck disable=SC1090 # it only sets variables
family=$(source "${OS_RELEASE:-/etc/os-release}" 2>/dev/null && echo " ${ID:-} ${ID_LIKE:-} ") || true
case $family in
*" debian "* | *" ubuntu "*) family=debian column=1 install=(apt-get install) ;;
*" fedora "*) family=fedora column=2 install=(dnf install) ;;
*" arch "*) family=arch column=3 install=(pacman -S --needed) ;;
*) family= ;;
esac

translated() {
    awk -v column="$column" -v names="$*" '{ known[$1] = $column } END {
        for (count = split(names, name); count; count--)
            print name[count] in known ? known[name[count]] : name[count]
    }' "$(dirname "$0")/packages.txt" | tr , '\n' | sort -u
}

# What a package provides counts too: on amd64, gcc provides gcc-x86-64-linux-gnu.
missing_debian() {
    # shellcheck disable=SC2016 # these are dpkg-query's fields
    dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' | grep '^installed ' |
        tr -s ', ' '\n' | sort -u | comm -13 - <(printf '%s\n' "$@")
}

missing_fedora() {
    rpm -q --whatprovides "$@" | sed -n 's/^no package provides //p'
}

missing_arch() {
    pacman -T "$@"
}

if [[ $1 == --show ]]; then
    shift
    [[ $family ]] || { echo "install what Debian calls $*" && exit; }
    echo "run sudo ${install[*]/apt-get/apt} $(translated "$@" | paste -sd' ')"
    exit
fi
if [[ ! $family ]]; then
    echo "Nothing is installed for you on this distribution. It needs what Debian calls: $*" >&2
    exit
fi

mapfile -t wanted < <(translated "$@")
mapfile -t missing < <("missing_$family" "${wanted[@]}")
((${#missing[@]})) || exit 0

case $family in
debian)
    apt=(apt-get -qq -o DPkg::Lock::Timeout=600)
    refresh=("${apt[@]}" update)
    install=(env DEBIAN_FRONTEND=noninteractive "${apt[@]}" install -y --no-install-recommends)
    ;;
fedora) install+=(-qy) ;;
arch) install+=(--noconfirm) ;;
esac

echo "Installing ${missing[*]}" >&2
sudo=()
if (($(id -u))); then
    sudo=(sudo)
    printf '    sudo %s\n' ${refresh:+"${refresh[*]}"} "${install[*]} ${missing[*]}" >&2
fi
[[ ! ${refresh:-} ]] || "${sudo[@]}" "${refresh[@]}" >&2 ||
    echo "Some package lists could not be refreshed; trying anyway." >&2
"${sudo[@]}" "${install[@]}" "${missing[@]}" >/dev/null
