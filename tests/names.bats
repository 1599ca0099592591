#!/usr/bin/env bats
# Where the names of a profile come from, and that different functions never share one.

load helpers
load reports

unset DEBUGINFOD_URLS

# Each executable does three quarters of its work in one function, and the rest in another.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local source=$ROOT/tests/programs/namesakes.c flags=(-O2 -static '-Wl,--build-id=uuid')
    mkdir left right
    echo "#include \"$source\"" >other.c
    cp "$source" left/part.c
    cp "$source" right/part.c
    x86_64-linux-gnu-gcc "${flags[@]}" -g -c -DTHREE left/part.c -o left.o
    x86_64-linux-gnu-gcc "${flags[@]}" -g left.o right/part.c -o twins
    x86_64-linux-gnu-gcc "${flags[@]}" -c -DTHREE other.c
    x86_64-linux-gnu-gcc "${flags[@]}" other.o "$source" -o plain
    x86_64-linux-gnu-gcc "${flags[@]}" -g -gsplit-dwarf other.o "$source" -o split
    x86_64-linux-gnu-gcc "${flags[@]}" -g other.o "$source" -o packed
    x86_64-linux-gnu-objcopy --compress-debug-sections=zstd packed
    x86_64-linux-gnu-gcc "${flags[@]}" -g other.o "$source" -o linked
    x86_64-linux-gnu-objcopy --only-keep-debug linked linked.debug
    x86_64-linux-gnu-objcopy --strip-all --add-gnu-debuglink=linked.debug linked
    mv linked.debug debug.kept
    printf 'record -e instructions:u -c 2000 %s\n' "$PWD"/{twins,plain,split,packed,linked} \
        "$ROOT/tests/programs/templates.cc" "$ROOT/tests/programs/namesakes.cc" |
        baremeter run -o names.log -
}

empty_cache() {
    export XDG_CACHE_HOME=$PWD/empty
}

# leaders JOB [OPTION...]: the functions with over 7% of its samples, and their rounded shares of
# those. The rest is the C library's start-up, which differs between its releases.
leaders() {
    # shellcheck disable=SC2016 # jq's variable
    profile '[.functions[] | select(.self_percent > 7)] | (map(.self) | add) as $all |
        map("\(.name)=\(.self / $all * 20 | round * 5)") | join(", ")' \
        "$BATS_FILE_TMPDIR/names.log" --job "$@"
}

show() {
    baremeter report "$BATS_FILE_TMPDIR/names.log" --job "$@"
}

@test "static functions of one name have a row each, with as much of their place as tells them apart" {
    [[ $(leaders 1 --no-inline) == "work [/"*"/left/part.c:"*"]=75, work [/"*"/right/part.c:"*"]=25" ]]
    same "$(leaders 2)" "work [other.c]=75, work [namesakes.c]=25"
    same "$(show 2 --format folded | grep -c ';work \[')" 2
    holds "$(show 2 --annotate 'work [other.c]')" "work [other.c] in plain"
    holds "$(show 2 2>&1)" "plain has no debug information, so no lines or inlined calls: build it with -g"
}

@test "inlined C++ functions with no mangled name have their scopes, and lambdas their lines" {
    line=$(grep -n 'auto three' "$ROOT/tests/programs/namesakes.cc" | cut -d: -f1)
    same "$(leaders 7)" "main::{lambda}::operator() [namesakes.cc:$((line + 1))]=40, \
main::{lambda}::operator() [namesakes.cc:$line]=30, \
(anonymous namespace)::Two::run=20, (anonymous namespace)::one::run=10"
}

@test "C++ names are demangled, and shortened to fit unless they are wanted whole" {
    same "$(leaders 6)" "shapes::Counter<long>::run(long) const=100"
    holds "$(show 6 --annotate 'shapes::Counter<long>::run')" "templates.cc:"
    holds "$(show 6 --annotate Counter::run)" "templates.cc:"
    run -0 env COLUMNS=54 baremeter report "$BATS_FILE_TMPDIR/names.log" --job 6 --top 1
    holds "$output" "  shapes::Counter::run"$'\n'
    same "$(grep % <<<"$output" | LC_ALL=C.UTF-8 grep -cE '^.{1,54}$')" 1
    holds "$(COLUMNS=54 show 6 --full-names)" "shapes::Counter<long>::run(long) const"
}

@test "split and zstd-compressed debug information has the inlined calls" {
    holds "$(leaders 3)" "turn=25"
    holds "$(leaders 4)" "turn=25"
    holds "$(show 4 --by line --full-names)" "namesakes.c:"
    cd "$BATS_FILE_TMPDIR"
    mv split-namesakes.dwo away
    run -0 show 3
    mv away split-namesakes.dwo
    holds "$output" "split-namesakes.dwo, which is gone"
}

@test "debug information is found by debuginfod, and by a debug link" {
    empty_cache
    holds "$(show 5 2>&1)" "linked is stripped"
    id=$(profile '.modules[0].build_id' "$BATS_FILE_TMPDIR/names.log" --job 5)
    install -D "$BATS_FILE_TMPDIR/debug.kept" "server/buildid/$id/debuginfo"
    holds "$(DEBUGINFOD_URLS=file://$PWD/server leaders 5)" "turn=25"
    rm -r empty
    mv "$BATS_FILE_TMPDIR/linked" "server/buildid/$id/executable"
    holds "$(DEBUGINFOD_URLS=file://$PWD/server leaders 5)" "turn=25"
    mv "server/buildid/$id/executable" "$BATS_FILE_TMPDIR/linked"

    install -D "$BATS_FILE_TMPDIR/packed" "$BATS_FILE_TMPDIR/linked.debug" # another program's
    holds "$(show 5 2>&1)" "linked is stripped"
    install -D "$BATS_FILE_TMPDIR/debug.kept" "$BATS_FILE_TMPDIR/.debug/linked.debug"
    holds "$(leaders 5)" "turn=25"
    rm -r "$BATS_FILE_TMPDIR/.debug"
    holds "$(leaders 5)" "turn=25"
}

@test "an old log keeps its names after a rebuild, and without the cache never has wrong ones" {
    cp "$(program split.c)" work
    baremeter record -g -c 10000 ./work 200
    cp "$(program call_tree.c)" work
    same "$(profile '.functions[0].name')" seventy

    empty_cache
    run -0 baremeter report
    holds "$output" "warning: work with build ID"
    holds "$output" "(the file there now differs)"
    same "$(profile '[.functions[].name | select(test("^(0x[0-9a-f]+|\\[unknown\\])$") | not)]')" []
    rm work
    holds "$(baremeter report 2>&1)" "was not found, so addresses stand for names"
    same "$(profile '.functions[0].name' --executable "$(program split.c)")" seventy
}

@test "a stripped executable has a row for each function, by its address" {
    x86_64-linux-gnu-strip -R .note.gnu.build-id "$(program split.c)" -o stripped
    run -0 baremeter record -c 10000 ./stripped 200
    holds "$output" "stripped is stripped"
    share_is self "0x$(nm "$(program split.c)" | sed -n 's/^0*\(.*\) t seventy$/\1/p')" 0.7
}

@test "a separate debug file names a stripped executable, whose code stays in use" {
    empty_cache
    x86_64-linux-gnu-strip "$(program split.c)" -o stripped
    x86_64-linux-gnu-objcopy --only-keep-debug "$(program split.c)" stripped.debug
    baremeter record --target qemu ./stripped 200
    run -0 baremeter report --executable stripped.debug --annotate seventy
    holds "$output" split.c:
    holds "$output" jne
}

@test "samples in shared libraries have their modules and names, also after an upgrade" {
    x86_64-linux-gnu-gcc -O2 -g -shared -fPIC -DTHREE "$ROOT/tests/programs/namesakes.c" -o libthree.so
    x86_64-linux-gnu-gcc -O2 -g "$ROOT/tests/programs/namesakes.c" "$PWD/libthree.so" -o dynamic
    baremeter record -g -e instructions:u -c 2000 --no-jitter ./dynamic
    rm libthree.so
    same "$(profile '[.functions[:2][] | "\(.module) \(.name)"] | join(", ")' --no-inline)" \
        "libthree.so work, dynamic work"
    holds "$(baremeter report --format folded)" "dynamic;main;work;turn"
    holds "$(profile '.modules[].name')" ld-linux-x86-64.so.2
}

@test "a stripped library has its exported names and its stubs, and a warning names its package" {
    cat >checksum.c <<'END'
#include <zlib.h>
int main(void) { static Bytef bytes[64]; for (int i = 0; i < 20000; i++) adler32(0, bytes, sizeof bytes); }
END
    x86_64-linux-gnu-gcc -O2 -g checksum.c -lz -o checksum
    run -0 baremeter record -e instructions:u -c 997 ./checksum
    [[ $(profile '.functions[0] | "\(.module) \(.name)"') == libz.so.*" adler32_z" ]]
    holds "$(profile '.functions[] | select(.module == "checksum").name')" adler32@plt
    [[ $output =~ libz.so[.0-9]*\ is\ stripped.*:\ install\ zlib ]]
}

@test "a compiler's copy of a function goes by the function's name" {
    empty_cache
    x86_64-linux-gnu-objcopy --redefine-sym seventy=seventy.constprop.0 "$(program split.c)" copied
    baremeter record --target qemu -g ./copied 200
    holds "$(baremeter report --callers seventy)" "Callers of seventy.constprop.0 in copied"
    run -2 baremeter report --callers seven

    # The original has the same build ID, and must not get the copy's names.
    baremeter record --target qemu -g "$(program split.c)" 200
    holds "$(baremeter report --callers seventy)" "Callers of seventy in split"
}

@test "a symbol with a version is demangled, and goes by its name without that" {
    empty_cache
    x86_64-linux-gnu-objcopy --redefine-sym seventy=_ZN3lib7seventyEv@@V2 \
        --redefine-sym twenty=twenty@@V2 "$(program split.c)" versioned
    baremeter record --target qemu -g ./versioned 200
    holds "$(baremeter report --callers seventy)" "Callers of lib::seventy()@@V2 in versioned"
    holds "$(baremeter report --callers twenty)" "Callers of twenty@@V2 in versioned"
}
