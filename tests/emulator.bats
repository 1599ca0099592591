#!/usr/bin/env bats
# The PMU model alone, driven by tests/emulator/guest.c. Counts come from the listings in start.S;
# registers and faults from Intel's SDM and AMD's APM, as docs/emulator.md sums them up.

load emulator/helpers

BODIES='b 0 b 1 b 2 b 3 b 4 b 5 b 6 b 7 b 8'
COUNTS='2001 1000;11 10;10 0;11 2;2 2;5 0;3 0;4 0;5 4'
NMI='A 340 400'

@test "emulator: counts are exact across loops, REP, faults, traps, replays and RDPMC" {
    expect "$COUNTS" intel w 186 4300c0 w 187 4300c4 "$BODIES"
    expect "$COUNTS" amd w c0010200 430076 w c0010202 4300c2 "$BODIES"
    without_icount
    expect "$COUNTS" intel-v1 w 186 43003c w 187 4304c4 "$BODIES"
}

@test "emulator: other events, other rings and counter masks count nothing" {
    expect '0 0;0 0' intel w 186 4301cb w 187 4100c0 b 0 w 186 14300c0 w 187 4700c0 b 0
    expect '0 0' amd w c0010200 1004300c0 w c0010202 200004300c0 b 0
}

# The WRMSR is the first instruction counted. A turn of the sled is 8 instructions in 9 bytes.
@test "emulator: the PMI lands just after the instruction or branch that overflowed" {
    local commands='' answers='' n mode
    for n in 0 1 2 6 7 8 9 100 255; do
        commands+=" w 186 0 w 390 1 $NMI w c1 $(printf %x $((2 ** 32 - 1 - n))) s 186 5300c0"
        answers+="1 $((n + n / 8));"
    done
    commands+=" w 186 0 w 390 1 $NMI w c1 fffffffb s 186 5300c4"
    for mode in icount threads; do
        [[ $mode == icount ]] || without_icount
        expect "${answers}1 45" intel "$commands"
    done
}

@test "emulator: skid, late, simultaneous and stray NMIs" {
    local arm='w c0010201 ffffffffffff'
    expect '1 5' amd,skid=5 "$NMI $arm" s c0010200 5300c0
    # The handler's 4 instructions are among the 10.
    expect '2 6' amd,late-nmi=10 "$NMI $arm" s c0010200 5300c0
    local two='w c0000301 0 w c0010200 5300c0 w c0010202 5300c0 w c0010203 ffffffffffec'
    expect '2 16' amd-v2 "$NMI $arm $two" s c0000301 3
    expect '1 45;3' amd-v2,simultaneous=40 "$NMI $arm $two" s c0000301 3 r c0000300
    [[ $(guest amd,stray-nmi=8 "$NMI" s c0010200 0) == 4[0-2]\ * ]]
    expect '0 0' amd,no-pmi=on "$NMI $arm" s c0010200 5300c0
}

@test "emulator: Intel masks LVTPC and keeps its status; a disabled APIC stays masked" {
    local again='w 186 0 w c1 ffffffff s 186 5300c0'
    expect '1 0;10400;1;0 0;0 0;1 0' intel \
        "$NMI $again" a 340 r 38e "$NMI $again" w 390 1 A 340 10400 "$again" w 390 1 "$NMI $again"
    expect '1 0;400' amd "$NMI" w c0010201 ffffffffffff s c0010200 5300c0 a 340
    expect '10400' intel A f0 ff "$NMI" a 340
}

@test "emulator: Intel's registers have silicon's widths, reset values and faults" {
    expect 'ffff80000000;1;#GP;#GP;f' intel \
        w c1 80000000 r c1 w c1 100000001 p 0 w 4c1 1000000000000 w 309 ffffffffffffffff r 38f
    expect '#GP;#GP;#GP;#GP;#GP;#GP;#GP' intel \
        w 186 100000000 w 38f 10 w 38d f000 w 38e 0 r c5 p 4 p 40000003
    expect '#GP;#GP;#GP' intel-v1 r 38f r 309 r 345
    expect '#GP;#GP;#GP;ff80000000' intel-v2 r 4c1 w 186 200000 r 391 w c1 80000000 r c1
    expect '#GP;7;#GP;#GP;9' intel-v6 r 1910 w 1924 7 p 9 r ca r 198c w 1998 9 p 40000006
}

@test "emulator: AMD's registers alias, drop reserved bits, and exist by generation" {
    expect '30fffd7ffff;ffffffffffff;#GP;#GP' amd \
        w c0010206 ffffffffffffffff r c0010003 w c001020b ffffffffffffffff p 5 r c0000301 r 1a0
    expect '#GP;#GP' amd-legacy r c0010200 p 4
    expect '3f' amd-v2 r c0000301 w c0000302 ffffffffffffffff
    expect '0 0;0' amd-15h w c0010206 430076 b 0 p 3
}

@test "emulator: CPUID names the part, its counters and the events that count" {
    expect '7300404 0 0 603;40000101 65726162 6574656d 554d5072;34 c0 0 ff' intel \
        c a 0 c 40000100 0 c 40000101 0
    expect '7300406 0 77 8603;3ef 77 0 0' intel-v6 c a 0 c 23 1
    expect '7 106 0 0;0 0 0 0' amd-v2 c 80000022 0 c 80000023 0
    expect '7280863 0 7 8503' intel,version=99,counters=8,width=40 c a 0
    expect '40000001 4b4d564b 564b4d56 4d;7300402 0 0 603' intel,kvm=on c 40000000 0 c a 0
    [[ $(guest intel,max-leaf=5 c a 0) == "$(guest intel,max-leaf=5 c 5 0)" ]]
}

@test "emulator: dead, dirty and firmware-owned counters" {
    expect '0;0;0 0' intel-dead w c1 5 r c1 w 186 4300c0 r 186 b 0
    expect '0' amd-dead w c0010004 5 r c0010004
    expect '5;0 0' intel,stuck=on w c1 5 w 186 4300c0 r c1 b 0
    expect '800000070000000f;0' intel,dirty=on r 38e r 38f
    expect '43003c;0 2001' intel,firmware=2 r 187 b 0
    expect '0;8' intel,tsx-force-abort=on w 189 4300c0 p 3 w 10f 1 w 38f 0 w c4 ffffffff w 38f 8 r 38e
}

@test "emulator: SMIs are counted, and add to ring-0 counts" {
    # The loop's 2001 instructions hold at least two SMIs of 5000.
    local counted
    counted=$(guest intel,smi=1000 w 186 4300c0 b 0 r 34)
    ((${counted%% *} % 5000 == 2001 && ${counted%% *} > 2001 && 0x${counted#*;} >= 2))
}

@test "emulator: a locked x2APIC cannot be left, and delivers PMIs" {
    expect 'fee00d00;#GP;#GP;#GP;1 0;10400' intel,x2apic=on r 1b w 1b fee00900 w 1b 0 \
        w 834 100400 w 834 400 w c1 ffffffff s 186 5300c0 r 834
    expect '#GP' intel r 834
}

# SDM vol. 3A, "x2APIC State Transitions".
@test "emulator: a disabled APIC can be enabled again, but only in its old mode first" {
    local again='w 80f 1ff w 834 400 w c1 ffffffff s 186 5300c0'
    expect 'fee00100;#GP;fee00900;fee00d00;1 0' intel w 1b fee00d00 w 1b fee00000 \
        r 1b w 1b fee00c00 w 1b fee00800 r 1b w 1b fee00c00 r 1b "$again"
    expect 'fee00900;1 0' amd-v2 w 1b fee00100 w 1b fee00900 r 1b A f0 1ff "$NMI" \
        w c0010201 ffffffffffff s c0010200 5300c0
}

@test "emulator: the trace has a line for each access and PMI" {
    guest "intel,trace=$BATS_TEST_TMPDIR/trace" w 187 4301cb p 1 r 3f3 "$NMI" w c1 ffffffff s 186 5300c0
    run tail -n 6 "$BATS_TEST_TMPDIR/trace"
    [[ ${lines[*]} == '0 wrmsr 0x187 0x4301cb 0 rdpmc 0x1 0x0 0 rdmsr 0x3f3 0x0 #GP '*' 0 pmi 0x400 0x'* ]]
}

@test "emulator: a wrong part, switch or value is refused with the choices" {
    [[ $(guest pentium) == *"unknown part 'pentium'; the parts are intel, "*" amd-v2, "* ]]
    [[ $(guest intel,skids=1) == *"unknown switch 'skids'; the switches are "*" skid, "* ]]
    [[ $(guest intel,width=-3) == *"switch 'width' takes on, off or a number from 16 to 64, not '-3'" ]]
    [[ $(guest amd,width=40) == *"switch 'width' needs an Intel part"* ]]
    [[ $(guest intel,firmware=0x10) == *"firmware cannot own a counter"* ]]
    [[ $(guest intel,trace=/no/such/file) == *"cannot write the trace to '/no/such/file'"* ]]
}

@test "emulator: the cache key follows the model's content, and not where it lies" {
    cp -r emulator "$BATS_TEST_TMPDIR"
    local copy=$BATS_TEST_TMPDIR/emulator
    [[ $("$copy/build.sh" --path) == "$QEMU" ]]
    echo >>"$copy/model/intel.c"
    [[ $("$copy/build.sh" --path) != "$QEMU" ]]
    XDG_CACHE_HOME=/dev/null run -1 "$copy/build.sh"
    [[ $output == *"The emulator cannot be built: /dev/null/baremeter cannot be created"* ]]
}

@test "emulator: a source that is not the pinned QEMU's is refused, and leaves nothing behind" {
    cd "$BATS_TEST_TMPDIR"
    mkdir qemu-10.0.2
    echo 10.0.2 >qemu-10.0.2/VERSION
    tar -cJf 'my qemu.tar.xz' qemu-10.0.2
    QEMU_TARBALL='my qemu.tar.xz' run -1 "$OLDPWD/emulator/qemu/fetch.sh" tree
    [[ $output == 'my qemu.tar.xz is not the source of QEMU 10.0.2: '* ]]
    [[ ! -e tree && ! -e tree.new ]]
}
