#!/usr/bin/env bash
# Usage: install.sh DIRECTORY BUILD ARCH...   installs what is built, under DIRECTORY
#        install.sh DIRECTORY                 removes it
# The tool finds everything beside itself and every link is relative, so the tree can be moved.
set -euo pipefail
umask 022

# Not every shell expands the ~ of PREFIX=~/.local.
prefix=$1
[[ $prefix/ != \~/* ]] || prefix=$HOME${prefix:1}
home=lib/baremeter

# build/include is a link to the headers too.
overlaps_checkout() {
    local directory
    for directory in $home share/doc/baremeter; do
        [[ $(pwd -P)/ != "$(realpath -m "$prefix/$directory")"/* ]] || return 0
    done
    [[ $prefix -ef . || $prefix/include -ef include ]]
}

if overlaps_checkout; then
    echo "This PREFIX would replace files of the checkout: choose another, or run build/baremeter." >&2
    exit 2
fi

remove() {
    rm -rf "${prefix:?}"/{$home,share/doc/baremeter,lib/cmake/baremeter}
    rm -f "$prefix"/{bin/baremeter,include/baremeter{,.h},lib/libbaremeter{,-bench}.a} \
        "$prefix"/lib/pkgconfig/baremeter{,-bench}{,-x86_64,-aarch64}.pc \
        "$prefix"/share/{man/man1/baremeter.1,bash-completion/completions/baremeter}
}

# put PATH FILE...: into that directory, with modes that owe nothing to the checkout's.
put() {
    local directory=$prefix/$1 file
    for file in "${@:2}"; do
        install -D -m "$([[ -x $file ]] && echo 755 || echo 644)" -t "$directory" "$file"
    done
}

# write PATH: from standard input.
write() {
    install -D -m 644 /dev/stdin "$prefix/$1"
}

# link PATH TARGET: TARGET is inside $home.
link() {
    mkdir -p "$prefix/${1%/*}"
    ln -sfnr "$prefix/$home/$2" "$prefix/$1"
}

describe_library() {
    cat <<END
home=\${pcfiledir}/../baremeter

Name: baremeter
Description: Counters and endpoints for $1 programs that baremeter runs
Version: $version
Cflags: -I\${home}/include
Libs: -L\${home}/$1 -lbaremeter -lm -pthread
END
}

# describe_harness LIBRARY ARCH
describe_harness() {
    cat <<END
Name: baremeter-bench
Description: The harness of $2 microbenchmarks for baremeter bench
Version: $version
Requires: $1
Libs: -L\${pcfiledir}/../baremeter/$2 -lbaremeter-bench
END
}

install_arch() {
    write "$home/baremeter-$1.bin" <"$build/baremeter-$1.bin"
    put "$home/$1" "$build/$1"/{kernel.elf,monitor.elf,libbaremeter{,-bench}.a,built}
    for program in "$build/$1"/builtin/*; do
        [[ ! -f $program || ! -x $program ]] || put "$home/$1/builtin" "$program"
    done
    describe_library "$1" | write "lib/pkgconfig/baremeter-$1.pc"
    describe_harness "baremeter-$1" "$1" | write "lib/pkgconfig/baremeter-bench-$1.pc"
}

# An upgrade leaves nothing of the release before.
remove
(($# > 1)) || exit 0
build=$2
version=$("$build/baremeter" --version | cut -d' ' -f2)

install -D -s -t "$prefix/$home" "$build/baremeter"
for arch in "${@:3}"; do install_arch "$arch"; done
put $home/include include/*.h
put $home/include/abi include/abi/*.h
put $home/include/baremeter include/baremeter/*.h

# The emulator is built from these on first use.
put $home/pmu-model emulator/{build.sh,LICENSE}
put $home/pmu-model/model emulator/model/*
put $home/pmu-model/qemu emulator/qemu/*
put $home/scripts scripts/{need.sh,packages.txt}

link bin/baremeter baremeter
link include/baremeter.h include/baremeter.h
link include/baremeter include/baremeter
link lib/libbaremeter.a "$3/libbaremeter.a"
link lib/libbaremeter-bench.a "$3/libbaremeter-bench.a"
describe_library "$3" | write lib/pkgconfig/baremeter.pc
describe_harness baremeter "$3" | write lib/pkgconfig/baremeter-bench.pc
put lib/cmake/baremeter scripts/cmake/baremeter-config.cmake
sed "s/@VERSION@/$version/" scripts/cmake/baremeter-config-version.cmake |
    write lib/cmake/baremeter/baremeter-config-version.cmake
"$build/baremeter" help --man | write share/man/man1/baremeter.1
"$build/baremeter" help --bash | write share/bash-completion/completions/baremeter
put share/doc/baremeter LICENSE docs/*.*
put share/doc/baremeter/examples examples/*.*
put share/doc/baremeter/examples/labgrid examples/labgrid/*.*
