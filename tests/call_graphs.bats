#!/usr/bin/env bats
# record -g. Shares and stacks are those drawn at the top of tests/programs/call_tree.c.

load helpers
load reports
load stacks/helpers

known_totals() {
    share_is total descend 0.5
    share_is total branch 0.3
    share_is total holder 0.2
    share_is self melted 0.2
    share_is self leaf 0.8
}

@test "a recursive program has its known totals, and recursion counts once" {
    baremeter record -g -e instructions:u -c 10000 "$ROOT/tests/programs/call_tree.c" 2000
    known_totals
    same "$(profile '.functions[] | select(.name == "main").total_percent > 99.5')" true
}

@test "the timer gives the same totals" {
    baremeter record --target qemu -g -c 20000 "$(program call_tree.c)" 2000
    known_totals
}

@test "so does a static-pie executable, and one without frame pointers" {
    CFLAGS=-static-pie baremeter record -g -c 10000 "$ROOT/tests/programs/call_tree.c" 2000
    known_totals
    baremeter record -g -c 10000 "$(program call_tree.c -fomit-frame-pointer)" 2000
    known_totals
}

@test "no sample in a prologue, an epilogue or a leaf loses its caller" {
    baremeter record -g -e instructions:u -c 499 "$(program call_tree.c)" 20000 1
    same "$(stacks 'descend|branch|leaf|holder|melted')" "$(printf 'call_tree;main;%s\n' \
        branch 'branch;leaf' descend 'descend;descend' 'descend;descend;descend' \
        'descend;descend;descend;descend'{,';descend',';descend;leaf',';leaf'} \
        'descend;descend;descend;leaf' 'descend;descend;leaf' 'descend;leaf' holder 'holder;melted')"
}

@test "a loop of system calls shows kernel functions, above their callers in the task" {
    baremeter record -g -c 5000 "$(program call_loop.c)"
    same "$(profile '[.functions[] | select(.module == "kernel").self_percent] | add > 95')" true
    same "$(profile '[.functions[] | select(.name | test("^(mmap|munmap)$")).total_percent] | add > 95')" true
    holds "$(stacks ';linux_munmap;.*space_unmap$' --no-inline)" 'call_loop;main;churn;munmap;'
    # The kernel's entry code, and its leaves, keep their callers too.
    same "$(stacks ';mmap;.*;memset$' --no-inline | awk -F';' '{ print $(NF - 1) }' | grep -cx space_new_page)" 1
    same "$(stacks ';mmap;.*;fill;memset$' --no-inline)" ""
    same "$(profile '.cut_stacks < .samples / 500')" true
    holds "$(stacks 'syscall_entry$')" 'main;churn;m'
}

@test "zlib, which has no frame pointers, is unwound to main" {
    head -c 300000 "$(x86_64-linux-gnu-gcc -print-file-name=libc.a)" >input
    baremeter record -g -c 10000 --file input "$BUILD/x86_64/examples/compress" input
    same "$(stacks 'longest_match$')" 'compress;main;deflate;deflate_slow;longest_match'
    same "$(stacks 'compress_block$')" \
        'compress;main;deflate;deflate_slow;_tr_flush_block;compress_block'
}

@test "a broken chain ends the walk, and only a stack of over 4,096 frames is cut for its length" {
    for event in cycles cycles:u; do
        run -0 --separate-stderr baremeter record -g -e $event -c 10000 "$(program bad_frames.c)"
        same "$output" survived
        same "$(stacks 'spin_under;spin$')" 'bad_frames;main;spin_under;spin'
        same "$(stacks 'dive;spin$' | tr ';' '\n' | uniq -c | xargs)" \
            "1 bad_frames 1 [unknown] 4095 dive 1 spin 1 bad_frames 1 main 1001 dive 1 spin"
    done
}

@test "samples that all differ in their stacks fill several records, and keep those stacks" {
    baremeter record -g -e instructions:u -c 3000 "$(program many_stacks.c)"
    (($(records samples .count | wc -l) >= 3))
    same "$(profile .samples)" "$(records sampled .overflows)"
    (($(stacks ';under_' | wc -l) > 2000))
    same "$(stacks ';under_' | grep -vE \
        '^many_stacks;main;((left|right);){39}(left;under_left|right;under_right)$')" ""
}

# A ring of 2 records wakes the monitor with each, and so every overflow takes the general path.
@test "the short path and the general path record the same stacks, word for word" {
    for source in bad_frames.c call_tree.c many_stacks.c; do
        for records in 2 1024; do
            baremeter record -g -e instructions:u --no-jitter -c 9973 --endpoint $records -n 440 \
                -o $records.log "$(program $source)"
        done
        same "$(records sampled .taken 2.log)" 440
        same "$(records samples '.columns, .order' 1024.log)" \
            "$(records samples '.columns, .order' 2.log)"
    done
}

@test "stacks are whole through libraries, the PLT, signals, threads, and large or realigned frames" {
    x86_64-linux-gnu-gcc -O2 -pthread "$ROOT/tests/programs/hard_stacks.c" -o hard
    baremeter record -g -e instructions:u -c 997 ./hard
    holds_hard_stacks hard
    same "$(stacks ';compare' --no-inline | grep -vc '^hard;main;through_libc;.*sort')" 0
    holds "$(stacks 'plt')" "through_libc;"
    # So is the dynamic loader's work before main, and its lazy binding. A prologue that realigns
    # the stack is a known limit.
    (($(stacks unknown | grep -v ';realigned\b' | grep -c .) <= 2))
    same "$(profile '.cut_stacks < .samples / 1000')" true
    holds "$(stacks 'hard;main;.*(_dl_fixup|do_lookup_x|0x[0-9a-f]*)$')" "hard;main;"
}

@test "without .eh_frame, stacks come from .debug_frame, or else from frame pointers" {
    source=$ROOT/tests/programs/call_tree.c
    x86_64-linux-gnu-gcc -O2 -g -fno-asynchronous-unwind-tables "$source" -o debug
    x86_64-linux-gnu-gcc -O0 -fno-asynchronous-unwind-tables "$source" -o framed
    x86_64-linux-gnu-gcc -O2 "$source" -o named
    # With no section headers: e_shnum is at byte 60.
    cp named bare && printf '\0\0' | dd of=bare bs=1 seek=60 conv=notrunc status=none
    for name in debug framed bare; do echo "record -g -e cycles:u -c 10000 ./$name 1000"; done | baremeter run -
    for job in 1 2 3; do
        same "$(profile '.samples > 1000 and .cut_stacks < .samples / 200' --job $job)" true
    done
    for job in 1 2; do
        holds "$(stacks 'leaf$' --job $job)" 'main;descend;descend;descend;descend;descend;leaf'
    done
}

@test "a library that takes an unloaded one's place has its own samples and stacks" {
    for name in first second; do
        x86_64-linux-gnu-gcc -O2 -shared -fPIC -DNAME=$name "$ROOT/tests/programs/plugins.c" -o $name.so
    done
    x86_64-linux-gnu-gcc -O2 "$ROOT/tests/programs/plugins.c" -o plugins
    baremeter record -g -e instructions:u -c 10000 ./plugins ./first.so ./second.so
    same "$(records module 'select(.path | test("first|second")).start' | uniq -c | awk '{ print $1 }')" 2
    same "$(stacks ';run;')" $'plugins;main;run;first\nplugins;main;run;second'
    same "$(profile '[.functions[:2][] | .name + ".so" == .module and .self > 250] | all')" true
}

@test "a library under --root keeps its names" {
    mkdir -p root/opt
    x86_64-linux-gnu-gcc -O2 -shared -fPIC -DNAME=rooted -Wl,--build-id=uuid "$ROOT/tests/programs/plugins.c" \
        -o root/opt/plugin.so
    x86_64-linux-gnu-gcc -O2 "$ROOT/tests/programs/plugins.c" -o plugins
    baremeter record -g --root root ./plugins /opt/plugin.so
    rm -r root
    same "$(stacks ';run;')" 'plugins;main;run;rooted'
}

@test "a table that memory cannot hold costs its library's callers, and not the job" {
    # 600,000 rows of 20 bytes
    printf '%s\n' '.globl run; run: .cfi_startproc; .rept 300000' 'push %rax; .cfi_adjust_cfa_offset 8' \
        'pop %rax; .cfi_adjust_cfa_offset -8' '.endr; ret; .cfi_endproc' |
        x86_64-linux-gnu-gcc -shared -Wl,-z,noexecstack -xassembler - -o large.so
    x86_64-linux-gnu-gcc -O2 "$ROOT/tests/programs/plugins.c" -o plugins
    run -0 baremeter run --memory 40M - <<<'record -g ./plugins ./large.so
        record -g --env LD_PRELOAD=./large.so ./plugins ./large.so'
    same "$(grep -c 'stacks will lack callers in .*large.so: no memory' <<<"$output")" 2
}

@test "libraries that take turns in one place use no more memory for their tables" {
    for name in first second; do
        printf '%s\n' '.globl run; run: .cfi_startproc; ret; .rept 20000' 'nop; .cfi_adjust_cfa_offset 8' \
            '.endr; .cfi_endproc' | x86_64-linux-gnu-gcc -shared -Wl,-z,noexecstack -xassembler - -o $name.so
    done
    x86_64-linux-gnu-gcc -O2 "$ROOT/tests/programs/plugins.c" -o plugins
    # Each table has 400 KB.
    mapfile -t turns < <(yes $'./first.so\n./second.so' | head -n 80)
    run -0 --separate-stderr baremeter record -g --memory 40M ./plugins "${turns[@]}"
    same "$(records module .path | grep -c 'first\|second')" 80
    same "$(records note .text)" ""
}

@test "the installed sqlite3, which has no frame pointers, has whole stacks in under 16 bytes each" {
    baremeter record -g -c 10000 sqlite3 :memory: 'create table t(x); create index i on t(x);
        with recursive n(x) as (select 1 union all select x + 1 from n limit 3000)
        insert into t select x * 7919 % 20011 from n'
    same "$(profile '.samples > 1500 and .cut_stacks < .samples / 100')" true
    same "$(profile '.functions[] | select(.name == "sqlite3_step").total_percent > 60')" true
    (($(grep -a '"type":"samples"' baremeter.log | wc -c) < 16 * $(profile .samples)))
}

@test "a task's own endpoint with stacks keeps its layout, and follows frame pointers" {
    run -0 --separate-stderr baremeter exec "$(program own_stacks.c -O0)"
    same "$output" "1584 bytes; 50 samples in inner, called from outer and main"
}

@test "callers that lie above a false frame pointer are found" {
    baremeter record -g -e instructions:u -c 10000 "$(program stale_frame.S)"
    same "$(stacks 'worker$')" 'stale_frame;main;boss;worker'
}

@test "a program that starts in a C function has that as its root" {
    baremeter record -g -n 300 builtin:spin
    same "$(stacks 'seventy|twenty|ten|unknown')" "$(printf 'spin;_start;%s\n' seventy ten twenty)"
}

@test "libraries' tables are made before the program starts, from the files that its loader picks" {
    mkdir own given deep decoy
    for name in own/a given/b deep/c decoy/a own/b decoy/c pre; do
        echo "void ${name#*/}(void) {}" | x86_64-linux-gnu-gcc -shared -xc - -o "$name.so" \
            -Wl,-soname,"${name#*/}.so"
    done
    # shellcheck disable=SC2016 # the dynamic loader expands it
    echo | x86_64-linux-gnu-gcc -shared -xc - -xnone -o own/a.so -Wl,-soname,a.so,--no-as-needed deep/c.so \
        -Wl,--disable-new-dtags,-rpath,'${ORIGIN}/../deep'
    # shellcheck disable=SC2016
    echo 'int main(void) {}' | x86_64-linux-gnu-gcc -xc - -o linked -Wl,--no-as-needed,-lm,own/a.so,given/b.so \
        -Wl,--enable-new-dtags,-rpath,'$ORIGIN/own:$ORIGIN/decoy'
    cp decoy/c.so given/
    baremeter record -g --env LD_LIBRARY_PATH=absent:given --env LD_PRELOAD=./pre.so ./linked
    # Left to itself, the loader would read its cache before libm.
    same "$(records fetched '.paths[1:][]' | sed "s|^$PWD/||; s|^/.*/||" | xargs)" \
        "pre.so libm.so.6 own/a.so given/b.so libc.so.6 deep/c.so ld.so.cache"
    same "$(records module .path | tail -n +2)" "$(records fetched '.paths[1:-1][]')"

    # Making them takes over 10 million instructions.
    mapfile -t ticks < <(printf '%s --env LD_LIBRARY_PATH=given ./linked\n' exec 'record -g' |
        "$ROOT/tests/stacks/loading.sh" intel)
    echo "${ticks[@]}"
    ((${#ticks[@]} == 2 && ticks[1] - ticks[0] < 1000000))
}
