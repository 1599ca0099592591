#!/usr/bin/env bats
# The executable of tests/api.bats, by itself on Debian's Linux, through perf_event_open and RDPMC.

load ../helpers

# on_linux PART [FILE...]: runs the script on standard input there.
on_linux() {
    cat >script
    "$ROOT/tests/conformance/linux.sh" "$1" script "$(program api.c)" "${@:2}"
}

# The threads share one CPU. The overrun has 1,002 periods. The last runs are without privilege, and
# without RDPMC.
counts_as_on_our_kernel() {
    local twenty
    twenty=$(yes rc0:u | head -n 20 | paste -sd,)
    run -0 --separate-stderr on_linux "$1" <<END
./api exact instructions:u
./api rounds $twenty | grep -c ' 77  rc0:u'
./api threads instructions:u | head -n 3 | tr -s ' '
./api nested branches:u,instructions:u
./api single 20000
./api overrun 20000
./api forked instructions:u
./api asleep task-clock
./api rounds l2_rqsts.miss | grep -o '# .*'
mkdir /etc && echo 'user:x:1:1::/:/bin/sh' >/etc/passwd && chmod 755 / /files
sysctl -qw kernel.perf_event_paranoid=2
su user -c './api rounds instructions' | grep -o '77  i.*'
su user -c './api rings -'
echo 0 >/sys/bus/event_source/devices/cpu/rdpmc
./api exact instructions:u
END
    same "$output" "exact 1000 1000
20
threads 100000 200000 300000 400000
threads (1000 periods, source: linux)
 1000000 instructions:u
nested 60 40
zeroed 1
written 5000000
stopped 1
samples 50 inside 50 lost 0
taken 16 lost 986
child 30 5
parent 11
asleep uncounted
# without the monitor, only generic and rNNN events are known
77  instructions:u
counter 0: Linux does not allow counting its kernel: see kernel.perf_event_paranoid
exact 1000 1000"
}

@test "api on Linux: exact counts on intel" {
    counts_as_on_our_kernel intel
}

@test "api on Linux: exact counts on amd" {
    counts_as_on_our_kernel amd
}

@test "api on Linux: ticks alone where there is no PMU" {
    run -0 on_linux amd-dead <<<'./api rounds instructions:u'
    holds "$output" "source: timer"
    holds "$output" "<not supported>  instructions:u  # Linux has no PMU"
    grep -E '^ +[0-9]+  ticks$' <<<"$output"
}

@test "api on Linux: a PMU that stands still gives no zeros" {
    run -0 on_linux intel,stuck <<<'./api rounds instructions:u'
    holds "$output" "<not supported>  instructions:u  # Linux has a PMU here that does not count"
}

# CPU 1 is an efficient core, where Linux leaves a performance core's event idle.
@test "api on Linux: each type of core counts, and an event that did not run has no count" {
    CPUS=2 run -0 on_linux intel-hybrid <<'END'
taskset 2 ./api exact instructions:u
taskset 3 ./api moved instructions:u
END
    same "${lines[0]}" "exact 1000 1000"
    holds "$output" "<not supported>  instructions:u  # Linux did not count it all the time"
}

# The loop has 2,000,008 instructions.
@test "the monitor on Linux: stat and record count, and what Linux throttles is lost" {
    (cd "$BUILD/conformance" && cpio --quiet -o -H newc <<<loop) >archive
    run -0 on_linux intel "$BUILD/x86_64/monitor.elf" archive "$(program perf_events.c)" <<'END'
./monitor.elf 'stat -x, -e instructions:u,ref-cycles:u,branches:u loop' archive >counts
sysctl -qw kernel.perf_event_max_sample_rate=1000
./monitor.elf 'record -e instructions:u -c 20000 loop' archive >samples
./api overrun 20000
./perf_events | sed 's/^/self: /'
mkdir /etc && echo 'user:x:1:1::/:/bin/sh' >/etc/passwd && chmod 755 / /files
sysctl -qw kernel.perf_event_paranoid=2
su user -c "./monitor.elf 'stat -e instructions,cs --metric half=instructions/2 loop' archive" >unprivileged
grep -ah '^{"seq"' counts samples unprivileged
END
    echo "$output" >baremeter.log
    same "$(records result '.values[:2][] | "\(.name) \(.value // .unsupported)"')" \
        "instructions:u 2000008
ref-cycles:u 2000008
instructions:u 2000008
cs Linux does not allow perf_event_open: see kernel.perf_event_paranoid"
    same "$(records sampled '"\(.taken + .lost) \(.overflows) \(.lost > 0)"')" "100 100 true"
    same "$(awk '/^taken/ { print $2 + $4 }' <<<"$output")" 1002
    same "$(sed -n 's/^self: //p' <<<"$output")" "$(<"$ROOT/tests/programs/perf_events.txt")"
}
