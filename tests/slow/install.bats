#!/usr/bin/env bats
# A clone of this tree is built, installed and packaged elsewhere, and then deleted. Nothing is
# installed into the system. Shares come from the loop counts in tests/programs/split.c.

load ../helpers
load ../docs/helpers

export SOURCE_DATE_EPOCH=1700000000
KEPT=$BATS_FILE_TMPDIR

# As a user would run it, with nothing from the make that runs the tests.
fresh_make() {
    env -u BUILD make -s "$@"
}

setup_file() {
    cd "$KEPT" || return
    # The working tree, so that changes which are not yet committed are tested too.
    git init -q origin
    git -C "$ROOT" ls-files -z --cached --others --exclude-standard |
        tar -C "$ROOT" --null -T - --ignore-failed-read -c | tar -C origin -x
    git -C origin add -A
    git -C origin -c user.name=test -c user.email=test@invalid commit -qm test

    umask 077
    git clone -q "file://$KEPT/origin" "my checkout"
    export TZ=Asia/Tokyo
    fresh_make -C "my checkout" install PREFIX="$KEPT/my prefix"
    fresh_make -C "my checkout" install DESTDIR="$KEPT/staged" PREFIX=/opt/x
    fresh_make -C "my checkout" deb
    unset TZ
    mv "my checkout"/build/*.deb clone.deb
    rm -rf "my checkout" origin
}

# profiles PREFIX: the tool there, and no other, profiles a user's file.
profiles() {
    cp "$ROOT/tests/programs/split.c" mine.c
    PATH=$1/bin:${PATH#"$BUILD":}
    same "$(command -v baremeter)" "$1/bin/baremeter"
    baremeter record -c 10000 mine.c 1000
    same "$(records log .source)" emulated
    shares_70_20_10
}

@test "installed from a clone that is gone, it profiles a C file in another directory" {
    profiles "$KEPT/my prefix"
    baremeter selftest
    baremeter bench "$KEPT/my prefix/share/doc/baremeter/examples/bench.c"
    run -2 baremeter stat --arch aarch64 builtin:spin
    holds "$output" "installed without aarch64"
}

@test "installed from the .deb, it profiles a C file in another directory" {
    apt-get --simulate --no-install-recommends install "$KEPT/clone.deb" >/dev/null
    mkdir -p root/var/lib/dpkg
    dpkg=(env PATH="$PATH:/usr/sbin" dpkg --root=root --log=/dev/null --force-not-root --force-depends)
    "${dpkg[@]}" --install "$KEPT/clone.deb"
    profiles "$PWD/root/usr"
    "${dpkg[@]}" --purge baremeter
    [[ ! -e root/usr ]]
}

@test "lintian finds no error or warning in the .deb" {
    lintian --fail-on error,warning "$KEPT/clone.deb"
}

@test "a PREFIX under which it would delete the checkout's files is refused" {
    mkdir -p lib/baremeter/{include,build}
    cd lib/baremeter
    touch include/baremeter.h
    ln -s ../include build
    for prefix in . build ../..; do
        run -2 "$ROOT/scripts/install.sh" $prefix
        holds "$output" "files of the checkout"
    done
    HOME=$PWD run -2 "$ROOT/scripts/install.sh" '~'
    [[ -e include/baremeter.h ]]
}

@test "a program builds against the installed header and library, by pkg-config or by name" {
    prefix=$KEPT/staged/opt/x
    cp "$prefix/share/doc/baremeter/examples/counters.c" .
    read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs baremeter)
    x86_64-linux-gnu-gcc -O2 -static counters.c "${flags[@]}" -o first
    x86_64-linux-gnu-gcc -O2 -static -I"$prefix/include" counters.c -L"$prefix/lib" -lbaremeter -lm -o second
    cmp first second
    "$prefix/bin/baremeter" exec ./first
}

@test "the manual's command builds a benchmark from the checkout" {
    export PKG_CONFIG_PATH=$KEPT/staged/opt/x/lib/pkgconfig
    follow < <(commands install | grep -E '^(gcc|baremeter) ')
    holds "$(records result .name)" divide
}

# user_project: a user's sources, and the installed tree moved to where nothing expects it.
user_project() {
    cp -a "$KEPT/staged/opt/x" moved
    cp "$ROOT"/tests/projects/* moved/share/doc/baremeter/examples/{counters.c,bench.c,bench_sort.cc} .
    PATH=$PWD/moved/bin:$PATH
}

# measures DIRECTORY: the programs built there count a region, and run benchmarks in C and C++.
measures() {
    baremeter exec "$1/counters" >counted
    # Addresses differ, since the tool links statically.
    diff <(baremeter exec counters.c | grep -v 0x) <(grep -v 0x counted)
    grep 'sample at' counted
    baremeter bench "$1/bench" divide
    holds "$(records result .name)" divide
    baremeter bench --list "$1/bench_sort" | grep sort
}

@test "a Makefile gets the API and the harness from pkg-config" {
    user_project
    PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig make
    measures .
}

@test "a CMake project gets the API, the harness and the tool from find_package" {
    user_project
    cmake -B out -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_BUILD_TYPE=RelWithDebInfo
    cmake --build out
    measures out
    ctest --test-dir out --no-tests=error

    sed -i 's/baremeter 0.1/baremeter 99/' CMakeLists.txt
    run -1 cmake -B out
    holds "$output" 'requested version "99"'
}

@test "DESTDIR stages a tree that all can read, and uninstall removes only that" {
    cp -a "$KEPT/staged" .
    [[ -s staged/opt/x/share/man/man1/baremeter.1 ]]
    [[ -s staged/opt/x/share/bash-completion/completions/baremeter ]]
    same "$(find staged ! -perm -444 -o -xtype l)" ""
    run -1 grep -rlF "$KEPT" staged

    touch staged/opt/x/bin/other
    fresh_make -C "$ROOT" uninstall DESTDIR="$PWD/staged" PREFIX=/opt/x
    same "$(find staged ! -type d)" staged/opt/x/bin/other
}

@test "another directory, time, time zone and umask give the same package, byte for byte" {
    fresh_make -C "$ROOT" deb
    dpkg-deb -x "$ROOT"/build/baremeter_*.deb ours
    dpkg-deb -x "$KEPT/clone.deb" clone
    diff -rq ours clone
    cmp "$ROOT"/build/baremeter_*.deb "$KEPT/clone.deb"
}
