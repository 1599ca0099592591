#!/usr/bin/env bats
# The build's own scripts. Package managers are stand-ins here, which record how they were called.

load helpers
load build/stand_in

# distribution LINE...: of its os-release.
distribution() {
    printf '%s\n' "$@" >os-release
    export OS_RELEASE=$PWD/os-release
    stand_in sudo 'exec "$@"'
}

@test "Fedora's and Arch's missing packages are installed by their own names" {
    distribution ID=rocky 'ID_LIKE="rhel centos fedora"'
    # shellcheck disable=SC2016 # for the stand-in
    stand_in rpm 'shift 2; for p; do [ $p = gcc ] && echo gcc-14 || echo "no package provides $p"; done'
    stand_in dnf 'echo "$@" >>calls'
    "$ROOT/scripts/need.sh" gcc g++ libc6-dev mtools
    same "$(<calls)" "install -qy gcc-c++ glibc-devel glibc-static mtools"

    distribution ID=arch
    # shellcheck disable=SC2016 # for the stand-in
    stand_in pacman '[ $1 = -T ] && shift && printf "%s\n" "$@" || echo "$@" >calls'
    "$ROOT/scripts/need.sh" grub-common grub-pc-bin xorriso
    same "$(<calls)" "-S --needed --noconfirm grub libisoburn"
    same "$("$ROOT/scripts/need.sh" --show xorriso)" "run sudo pacman -S --needed libisoburn"
}

@test "a user who is not root sees the command before sudo runs it" {
    distribution ID=ubuntu ID_LIKE=debian
    stand_in dpkg-query 'echo installed gcc'
    stand_in sudo 'echo "ran $*" >&2'
    stand_in id 'echo 1000'
    run -0 "$ROOT/scripts/need.sh" gcc mtools
    same "${lines[0]}" "Installing mtools"
    holds "${lines[2]}" "install -y --no-install-recommends mtools"
    same "${lines[4]}" "ran ${lines[2]#*sudo }"
}

@test "an unknown distribution is told what is needed, and which libraries are missing" {
    distribution ID=nixos
    run -0 "$ROOT/scripts/need.sh" gcc libdw-dev
    holds "$output" "what Debian calls: gcc libdw-dev"

    run -1 "$ROOT/scripts/libraries.sh" 'zlib absent-1.0' '-lm -labsent -lz' gcc
    same "${lines[*]:1}" "    absent-1.0, by pkg-config's name     libabsent.a, a static library"
}

@test "make takes its goals in the order given, so that clean does not run beside a build" {
    run -0 env -u MAKEFLAGS -u MAKELEVEL make -s -C "$ROOT" -j2 --eval='slow: ; sleep 0.3; echo first' \
        --eval='quick: ; echo second' slow quick
    same "${lines[*]: -2}" "first second"
}

@test "the installed headers lack none of their parts" {
    env -C "$ROOT" scripts/install.sh "$PWD/prefix" "$BUILD" x86_64
    for header in prefix/lib/baremeter/include/{*.h,baremeter/bench.h}; do
        x86_64-linux-gnu-gcc -fsyntax-only -Iprefix/lib/baremeter/include -include "$header" -xc /dev/null
    done
}

@test "a use against the order of folders fails the lint, as does a folder with no place in it" {
    printf '%s\n' '# low first' 'a/' 'b/ c/' 'a/top.' >order
    mkdir a b c d
    echo '#include "b/b.h"' | tee a/a.c a/top.c b/b.c c/c.c >d/d.c
    "$ROOT/scripts/layers.sh" order a/top.c b/b.c
    run -1 "$ROOT/scripts/layers.sh" order a/a.c b/b.c c/c.c d/d.c
    same "$output" "a/a.c:1: a/ may not use b/ (order)
c/c.c:1: c/ may not use b/ (order)
d/d.c:1: no layer holds this file (order)"
}
