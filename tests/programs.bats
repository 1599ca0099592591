#!/usr/bin/env bats
# Programs that are already installed, with their files. The same commands on Linux are the judge.
# shellcheck disable=SC2154 # run sets $stderr

load helpers

PYTHON=/usr/bin/python3

# as_on_linux LINE...: the commands print the same in one boot as they do here.
as_on_linux() {
    printf 'exec %s\n' "$@" >../my.jobs
    baremeter run -o ../baremeter.log ../my.jobs >../ours 2>../errors </dev/null || { cat ../errors && false; }
    printf '%s\n' "$@" | sh -e | cat >../theirs
    [[ -s ../theirs ]]
    diff -a ../theirs ../ours
    run -1 grep warning ../errors
}

@test "installed programs print what they print on Linux, and change nothing here" {
    mkdir -p work/tree/deep && cd work
    seq 3000 >tree/deep/numbers
    printf 0123456789 >given
    ln -s deep/numbers tree/link
    sqlite3 wal.db 'pragma journal_mode=wal; create table t as select 42'
    printf '#!/usr/bin/env -S A=1 lua5.4\r\nprint(arg[0], os.getenv("A"), ...)\n' >script
    sed 's/\r//' script >plain && chmod +x plain
    gcc -O2 -pthread "$ROOT/tests/programs/file_calls.c" -o file_calls
    as_on_linux 'xz -1 -c tree/link' 'zstd -T4 -c tree/deep/numbers' 'grep -rn 2999 tree' \
        'ls -lR tree' 'jq -n "[range(9)] | add"' './plain "a b"' \
        'sqlite3 wal.db "insert into t values (1); select sum(\"42\") from t"' ./file_calls

    # Only Linux's run has left its marks.
    same "$(sqlite3 wal.db 'select count(*) from t')" 2
    same "$(records note .text ../baremeter.log | tail -n 1)" \
        "what file_calls wrote stays on the target, unless --keep PATH brings it back: given, named"
    holds "$(records fetched '.paths[]' ../baremeter.log)" "$(pwd -P)/tree/deep/numbers"
    same "$(baremeter exec ./script x)" "$(printf './script\t1\tx')"
}

@test "python runs with imports, threads and a C extension, and its libraries are listed" {
    cat >script.py <<'END'
import _bz2, os, sys, threading
total = []
threads = [threading.Thread(target=total.append, args=(n,)) for n in range(4)]
[t.start() for t in threads], [t.join() for t in threads]
print(sum(total), os.environ["GREETING"], sys.stdin.read(), sys.executable)
try: os.fork()
except OSError: sys.exit(3)
END
    GREETING=hello run -1 --separate-stderr baremeter exec $PYTHON script.py < <(printf piped)
    same "$output $(records exit .code)" "6 hello piped $PYTHON 3"
    holds "$stderr" "python3 tried to fork (clone), and a task is one process"
    run -1 grep -a GREETING baremeter.log
    library=$(records module .path | grep /libbz2)
    same "$(records module "select(.path == \"$library\").build_id")" \
        "$(readelf -n "$library" | sed -n 's/.*Build ID: //p')"
}

@test "counts depend neither on how much is fetched, nor on an earlier log" {
    for size in 1M 100M; do
        truncate -s $size file
        baremeter run - <<<'stat -e instructions:u,instructions:k head -c 9 file; stat -e instructions:u ls'
        counts+=("$(records result '.values[] | select(.unit == "events").value' | xargs)")
    done
    same "${counts[1]}" "${counts[0]}"
    [[ ${counts[0]} =~ ^[0-9]{6,}\ [0-9]{4,}\ [0-9]{6,}$ ]]
}

@test "standard input is the tool's own, for each run, and a pipe is left alone until it is read" {
    seq 5 >lines
    same "$({ read -r _ && baremeter stat -r 2 tac; } <lines | xargs)" "5 4 3 2"
    same "$(yes | baremeter exec head -n 2 | xargs)" "y y"
    same "$(seq 2 | { baremeter exec cat <(echo first) && cat; } | xargs)" "first 1 2"
}

@test "a piped input, /proc, sockets and bad arguments answer as on Linux" {
    printf typed | "$(program odd_calls.c)" | cat >theirs
    printf typed | baremeter exec "$(program odd_calls.c)" | diff theirs -
    holds "$(<theirs)" "pread(0, text, 2, 0): ESPIPE"
}

@test "--target linux gives a task its input, its stack, output that it can open, and nothing else" {
    on_linux() { baremeter "$1" --target linux "${@:2}"; }
    same "$(echo piped | on_linux exec cat - <(echo given))" $'piped\ngiven'
    seq 3 >numbers
    printf 'exec cat\nexec cat\n' >twice.jobs
    same "$({ read -r && on_linux run twice.jobs; } <numbers | xargs)" "2 3 2 3"
    same "$(echo piped | on_linux exec --stdin numbers wc -l)" 3
    same "$(on_linux exec --stack 9M sh -c 'ulimit -s >/dev/stdout' </dev/null)" 9216
    same "$(on_linux exec ls /proc/self/fd </dev/null | xargs)" "0 1 2 255 3"
    ulimit -s 8192
    run -1 on_linux exec --stack 9M true
    holds "$output" "see ulimit -Hs"
}

@test "--keep brings back a file or a directory, and --hermetic shows only what is named" {
    mkdir -p in/deep
    head -c 2500000 /dev/urandom >in/deep/large
    echo old >copy && echo new >in/small
    ln -s /etc/passwd in/link
    cat >my.jobs <<'END'
exec --keep out --hermetic --file in cp -r in out
exec --keep copy cp out/small copy
exec --hermetic --file in --name listing ls . /var/log
exec --hermetic --file in cat in/link
exec --keep absent true
END
    run -1 --separate-stderr baremeter run my.jobs
    cmp in/deep/large out/deep/large
    same "$(<copy) $(echo out/*)" "new out/deep out/small"
    holds "$stderr" "brings it back: out/link (a link)"
    same "$(xargs <<<"$output")" ".: in /var/log:"
    holds "$stderr" "cat: in/link: No such file"
    holds "$stderr" "cannot keep absent: No such file"
    same "$(records 'done' .status | xargs)" "0 0 0 1 1"
}

@test "each hard link in a boot's archive has the file's bytes" {
    echo linked >first && ln first second && touch empty && ln empty void
    cp "$(program copy_input.c)" copy
    printf '%s\n' copy empty first void second | cpio --quiet -o -H newc >files.cpio
    timeout 100 qemu-system-x86_64 -accel tcg -nodefaults -display none -no-reboot \
        -serial file:baremeter.log -kernel "$BUILD/baremeter-x86_64.bin" -initrd files.cpio \
        -append "end=reboot $(printf 'exec --stdin %s copy; ' first empty second)"
    same "$(baremeter report --format output)" $'linked\nlinked'
}

@test "what cannot run here is named, with what to do instead" {
    cat >wide.S <<'END'
.globl main
main: vpaddd %zmm0, %zmm0, %zmm0
END
    echo 'int main(void) { return 0; }' >plain.c
    printf '#include <sys/socket.h>\nint main(void) { return socket(AF_INET, SOCK_STREAM, 0) > 0; }' >network.c
    x86_64-linux-gnu-gcc plain.c -Wl,--dynamic-linker=/absent/ld.so -o foreign
    run -1 baremeter run - <<<'exec wide.S; exec env true; exec ./foreign; exec network.c'
    holds "$output" "this instruction is AVX-512, which the target lacks: build the program without it"
    holds "$output" "true, and a task is one program: give that one as PROGRAM"
    holds "$output" "its dynamic loader /absent/ld.so: No such file"
    holds "$output" "network asked for a socket, and a task has no network"

    mkdir -p root/absent
    cp /lib64/ld-linux-x86-64.so.2 root/absent/ld.so
    baremeter exec --root root ./foreign
}

@test "a shim of pyenv's kind leads to the program behind it" {
    mkdir shims
    printf '#!/bin/sh\nexec "%s/manager" exec tool "$@"\n' "$PWD" >shims/tool
    # shellcheck disable=SC2016 # the manager's arguments
    printf '#!/bin/sh\n[ "$*" = "which tool" ] && echo /bin/echo\n' >manager
    chmod +x shims/tool manager
    same "$(PATH=$PWD/shims:$PATH baremeter exec tool behind)" behind
}

@test "a task that makes files until memory ends gets an error, and the next job runs" {
    cat >greedy.c <<'END'
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
int main(void)
{
    while (mmap(0, 1 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {}
    char name[256];
    for (int n = 0; sprintf(name, "%0200d", n) && !mkdir(name, 0777);) n++;
    return errno != ENOMEM && errno != ENOSPC;
}
END
    run -0 --separate-stderr baremeter run --memory 64M - <<<'exec greedy.c; exec echo next'
    same "$output" next
}
