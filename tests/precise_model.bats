#!/usr/bin/env bats
# The model's registers for branch records, PEBS, IBS and energy, with none of our drivers.
# Numbers, widths and reserved bits are from Intel's SDM and AMD's APM.

load emulator/helpers

@test "model: each generation announces its own formats, and a hypervisor none" {
    expect 32c4 intel-v3 r 345
    expect 'f4ff;b 3 5 0' intel-v5-golden r 345 c 1c 0
    expect '7 106 0 0;8dd 0 0 0;101' amd-v2 c 80000022 0 c 8000001b 0 r c001103a
    expect '2000;#GP;#GP;#GP' intel,kvm=on r 345 r 3f1 r 680 r 611
}

@test "model: branch records have their depth, and fault on reserved bits" {
    expect '0;#GP;#GP;#GP;#GP' intel-v3 r 68f r 690 r dc0 w 1c9 10 w 1c8 400
    expect '#GP;#GP;#GP;0;#GP' intel-v5-golden r 680 w 14cf 18 w 14ce 10 w 1500 5 w 14cf 8 r 1500 r 1508
    expect '0;#GP;#GP' amd-v2 r c001031f r c0010320 w c000010f 1
    expect '#GP' amd r c0010300
}

@test "model: PEBS has four counters before Ice Lake, and adaptive records only from there" {
    expect '#GP;#GP;#GP;#GP' intel-v3 w 3f1 f0000000f w 3f1 10 w 3f2 1 w 186 400000000 w 600 800000000000
    expect 'f000000ff;#GP;#GP' intel-v5 w 3f1 f000000ff r 3f1 w 186 400000000 w 38d 100000000 w 3f2 10 w 3f1 100
}

# The sled's offsets are those of 15 and of 20 instructions, with a jump of two bytes in each eight.
@test "model: IBS interrupts only through its extended entry of the APIC" {
    expect '10000;0 0' amd a 510 A 340 400 s c0011033 20001
    expect '1 16' amd A 510 400 s c0011033 20001
    expect '1 22' amd,skid=5 A 510 400 s c0011033 20001
}
