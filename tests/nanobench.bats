#!/usr/bin/env bats
# The emulator counts each instruction once and as one cycle, so figures are instructions a copy.
# shellcheck disable=SC2154 # Bats sets $stderr

load helpers

# measure [OPTION...]: runs the snippets on standard input, each counting instructions as `i`.
measure() {
    sed 's/^/nanobench -e cpu\/event=0xc0,name=i\/ /' >list.jobs
    run --separate-stderr baremeter run --target emulator "$@" list.jobs
    rows=$(grep -v '^#' <<<"$output")
}

list() {
    printf '%s\n' "$@"
}

@test "a config file prints in order, over several rounds, past events that cannot be counted" {
    list '3C.00 CYCLES' 'A8.01 LOOPED' 'C0.00 RETIRED' 'C4.00 BRANCHES' 'C0.00.CMSK=1 BUSY' \
        'C0.01 PRECISE' 'C4.04.CTR=3 PINNED' '00.06.CTR=37 ABSENT' >events.txt
    run -0 --separate-stderr baremeter nanobench --target emulator -fixed_counters \
        -asm 'ADD RAX, RBX; JMP 1f; 1: add rbx, rax' -config events.txt -e branches
    same "$output" "$(list 'RDTSC: 3.00' 'Instructions retired: 3.00' 'Core cycles: 3.00' \
        'Reference cycles: 3.00' 'CYCLES: 3.00' 'LOOPED: <not supported>' 'RETIRED: 3.00' \
        'BRANCHES: 1.00' 'BUSY: <not supported>' 'PRECISE: 3.00' 'PINNED: 1.00' \
        'ABSENT: <not supported>' 'branches: 1.00')"
    holds "$stderr" 'source emulated'
    holds "$stderr" 'ABSENT: it needs fixed counter 5'
    holds "$(baremeter report --format csv)" 'RETIRED,3,events,emulated'
}

@test "the fixed lines get counters that the user's events also want, whatever those are named" {
    run -0 --separate-stderr baremeter nanobench --target emulator -asm 'nop; jmp 1f; 1:' -f \
        -e cpu/event=0xc4,name=cycles/,ref-cycles,instructions
    same "$output" "$(list {RDTSC,'Instructions retired','Core cycles','Reference cycles'}': 2.00' \
        'cycles: 1.00' 'ref-cycles: 2.00' 'instructions: 2.00')"
}

# Bits 16 and 17 are the rings, and 22 enables: IA32_PERFEVTSELx in Intel's SDM.
@test "each modifier reaches its register" {
    list 'A3.04.CMSK=4.INV.EDG.AnyT.CTR=2 A' 'B7.01.MSR_RSP0=0x10001.TakenAlone B' \
        'BB.01.MSR_RSP1=0x10002.TakenAlone C' 'CD.01.MSR_3F6H=16.TakenAlone D' \
        'C6.01.MSR_PF=0x11.TakenAlone E' >events.txt
    run -0 baremeter nanobench --target emulator:intel,trace=trace -config events.txt
    for write in '0x188 0x4e704a3' '0x186 0x4301b7' '0x1a6 0x10001' '0x186 0x4301bb' \
        '0x1a7 0x10002' '0x186 0x4301cd' '0x3f6 0x10' '0x186 0x4301c6' '0x3f7 0x11'; do
        grep -x "0 wrmsr $write" trace
    done
}

@test "AMD has three-digit events, and MPERF and APERF for fixed counters" {
    list '0C0.00 RETIRED' '28A.01 HIGH' >events.txt
    run -0 --separate-stderr baremeter nanobench --target emulator:amd,aperf=200,trace=trace \
        -asm 'nop; nop' -config events.txt -f
    same "$output" "$(list 'RDTSC: 2.00' 'MPERF: 2.00' 'APERF: 4.00' 'RETIRED: 2.00' \
        'HIGH: <not supported>')"
    grep -x '0 wrmsr 0xc0010202 0x20043018a' trace
}

@test "-msr_config sets up and reads MSRs" {
    list 'msr_186=0x4300c0.msr_38F=1 msr_C1 BY_HAND' 'msr_612 ENERGY' >msrs.txt
    run -0 --separate-stderr baremeter nanobench --target emulator -asm 'nop; nop' -msr msrs.txt
    same "$output" "$(list 'BY_HAND: 2.00' 'ENERGY: <not supported>')"
}

@test "options shape the code as in nanoBench" {
    printf '\x90\x48\x01\xd8' >two.bin
    measure <<'END'
-asm ''
-code two.bin
-as '|15|3; 4*|nop; |2|'
-asm nop -unroll_count 7 -loop_count 3 -no_normalization
-asm nop -u 4 -l 10 -basic_mode
-asm nop -df -alignment_offset 5 -range -median -w 0 -initial_warm 2
-asm nop -asm_init 'nop; nop' -asm_late_init 'nop; nop; nop' -no_mem
-asm 'nop; .quad 0xF0B513B1C2813F04; .quad 0xE0B513B1C2813F04' -no_mem -name short
-asm 'nop; .quad 0xF0B513B1C2813F04; 50*|nop|; .quad 0xE0B513B1C2813F04' -no_mem -name long
-asm nop -e branches -remove_empty_events
-asm nop -usr 0 -os 1
-asm nop -n 2 -verbose -name verbose
END
    # The loop of -basic_mode adds 2 instructions to 4 copies; it is set up before the reading.
    same "$(sed '8,9d; 12q' <<<"$rows" | head -9)" \
        "$(list 'i: '{0.00,2.00,10.00,21,1.50,'1.00 [1.00;1.00]',1.00,1.00,0.00})"
    same "$(records result 'select(.name == "long").values[0].value')" \
        "$(records result 'select(.name == "short").values[0].value')"
    same "$(records result 'select(.name == "verbose").values[0].readings | .main[1] - .base[1]')" 1000
    same "$status" 0
}

# Each check ends in UD2 if it fails.
@test "registers, memory and flags are set up as in nanoBench" {
    measure <<'END'
-asm_init 'mov RAX, R14; sub RAX, 8; mov [RAX], RAX' -asm 'mov RAX, [RAX]'
-asm '.irp r, r14, rdi, rsi, rbp, rsp; mov [\r-0x80000], rax; mov [\r+0x7fff8], rax; .endr' -u 1
-asm_init 'mov [r14], r14; mov [rdi], rdi; mov [rsi], rsi' -asm 'cmp [r14], r14; je 1f; ud2; 1:' -u 1
-asm 'or rax, rbx; or rax, rcx; or rax, rdx; or rax, r8; or rax, r15; jz 1f; ud2; 1:' -u 1
-asm_init 'mov eax, 1; mov ecx, 2; mov edx, 3; stc' -u 1 -basic -asm 'adc eax, ecx; add eax, edx; cmp eax, 7; je 1f; ud2; 1:'
-asm_one_time_init 'inc qword ptr [r14]' -asm 'cmp qword ptr [r14], 1; je 1f; ud2; 1:' -u 1
-asm 'lea rax, [rip]; and eax, 63; cmp eax, 12; je 1f; ud2; 1:' -u 1 -basic -alignment_offset 5
-asm 'mov [r14+0x3fffff8], rax' -r14_size 64M -u 1
-asm 'mov rax, cr3' -u 1
-asm 'cli; std; xor esp, esp; wrfsbase rsp; wrgsbase rsp; vpcmpeqb ymm0, ymm0, ymm0' -u 1
END
    same "$rows" "$(list 'i: '{1,10,2,6,4,2,4,1,1,6}.00)"
}

# Each run makes 1 to 5 turns of a loop, in that order, for the base and then again for the rest.
@test "runs are aggregated before the base is subtracted" {
    local turns="-u 1 -n 5 -w 0 -asm 'mov ecx, [r14]; 1: loop 1b' -asm_init \
'mov eax, [r14]; xor edx, edx; mov ecx, 5; div ecx; inc edx; mov [r14], edx'"
    measure < <(list "$turns -"{avg,median,min,'max -range'})
    same "$rows" "$(list 'i: '{4.00,4.00,2.00,'6.00 [-2.00;10.00]'})"
}

# 8,600,000 turns of 500 NOPs, a DEC and a JNZ.
@test "a run of over 2^32 events stays whole on a 32-bit counter" {
    run -0 --separate-stderr baremeter nanobench --target emulator:intel,width=32 -asm nop \
        -u 500 -l 8600000 -basic -n 1 -w 0 -no_normalization -e instructions --ring 3 --timeout 100
    same "$output" 'instructions: 4317200000'
}

@test "-debug shows the registers" {
    run -0 baremeter nanobench --target emulator -asm 'add rbx, 2; movq xmm1, rbx' -u 8 -debug
    holds "$output" 'rbx     0x0000000000000010'
    holds "$output" 'xmm1    0x00000000000000000000000000000010'
}

@test "a bad snippet costs one row, all in one boot" {
    measure --timeout 0.02 --silence 100 <<'END'
-asm 'nop; ud2'
-asm 'xor esp, esp; push rax'
-asm 'mov rax, [r14+0x7fff0+rbx]; add rbx, 8' -name edge
-asm nop -asm_init 'nop; nop; div rbx'
-asm 'nop; jmp .'
-asm 'cli; jmp .'
-asm wbinvd --ring 3
-asm 'mov rax, rbz'
-asm nop -unroll_count 100000000
-asm nop -r14_size 2G
-asm '.quad 0xF0B513B1C2813F04'
-asm 'jmp rax'
-asm nop
END
    mapfile -t row <<<"$rows"
    same "${row[0]}" 'FAILED: invalid opcode at offset 1 of the snippet'
    same "${row[1]}" 'FAILED: page fault on write (address 0xfffffffffffffff8) at offset 2 of the snippet'
    holds "${row[2]}" 'at offset 0 of the snippet, in copy 3'
    same "${row[3]}" 'FAILED: divide error at offset 2 of the init'
    same "${row[4]}" 'FAILED: timed out after 0.02 s at offset 1 of the snippet'
    same "${row[5]}" 'FAILED: timed out after 0.02 s at offset 1 of the snippet'
    same "${row[6]}" 'FAILED: general protection fault at offset 0 of the snippet'
    holds "${row[7]}" "FAILED: list.jobs:8: -asm: 'rbz' is neither"
    holds "${row[8]}" 'FAILED: -unroll_count 100000000 does not fit'
    holds "${row[9]}" 'FAILED: -r14_size 2G does not fit: this machine has room for'
    holds "${row[10]}" 'needs -no_mem'
    holds "${row[11]}" 'outside the snippet, at 0x0'
    same "${row[12]}" 'i: 1.00'
    same "$status" 2
}

@test "the watchdog ends a hang on other PMUs" {
    for part in intel-v1 amd amd-15h; do
        run -1 baremeter nanobench --target emulator:$part -asm 'cli; jmp .' --timeout 0.02 --silence 100
        holds "$output" 'timed out after 0.02 s at offset 1 of the snippet'
    done
}

@test "with no PMU, CPU 0 ends a hang on another CPU" {
    run -1 baremeter nanobench --target qemu --cpus 2 -cpu 1 -asm 'cli; jmp .' --timeout 3 --silence 100
    holds "$output" 'timed out after 3 s at offset 1 of the snippet'
}

@test "with no counter to spare, the host ends a hang" {
    list 'C0.00.TakenAlone ALONE' >events.txt
    list "nanobench -asm 'cli; hlt' -config events.txt --timeout 0.01" \
        'nanobench -asm nop -config events.txt' >list.jobs
    run -1 --separate-stderr baremeter run --target emulator list.jobs
    holds "$output" $'FAILED: it hung or wrecked the machine: the target printed nothing'
    holds "$output" $'# nop\nALONE: 1.00'
}

@test "a wrecked machine is restarted, and its log is whole" {
    measure <<'END'
-asm 'lidt [r14]; ud2'
-asm nop
-asm 'mov rax, cr4; btr rax, 18; btr rax, 9; mov cr4, rax'
-asm 'nop; nop'
END
    same "$(cut -d: -f1,2 <<<"$rows")" "$(list 'FAILED: it hung or wrecked the machine' 'i: 1.00' \
        'FAILED: it hung or wrecked the machine' 'i: 2.00')"
    same "$status" 1
    run -1 baremeter report --format csv
    same "$(cut -d, -f1 <<<"$output")" "$(list job 1 2 3 4)"
}

@test "snippets that are assembled together keep their own code" {
    measure < <(for n in {0..59}; do echo "-u 1 -asm '$n*|add rax, rbx|' -asm_init 'mov eax, $n'"; done)
    same "$rows" "$(list 'i: '{0..59}.00)"
}

@test "mistakes are refused before any boot, and point at their place" {
    run -2 baremeter nanobench -asm 'nop; 2*|nop|; frob rax; nop'
    holds "$output" $'  nop; 2*|nop|; frob rax; nop\n                ^^^^^^^^'
    run -2 baremeter nanobench -asm_init 'a: mov rax, offset a'
    holds "$output" '-asm_init: a snippet is copied'
    list 'C0.00 A' 'C0.00.FAST B' >events.txt
    run -2 baremeter nanobench -config events.txt
    holds "$output" "events.txt:2: unknown modifier 'FAST'"
    run -2 baremeter nanobench -asm nop -unroll_count 0
    run -2 baremeter nanobench -asm nop -code events.txt
    run -2 baremeter nanobench -m
    [[ ! -e baremeter.log ]]
}

@test "compare pairs snippets by name" {
    baremeter nanobench --target emulator -asm nop -name pair -e instructions -o old.log
    baremeter nanobench --target emulator -asm 'nop; nop' -name pair -e instructions -o new.log
    run baremeter compare old.log new.log
    holds "$(grep pair <<<"$output")" '+100'
}

@test "a closed standard error does not become the assembler's input" {
    same "$(timeout 100 baremeter nanobench --target emulator -asm nop -e instructions 2>&-)" \
        'instructions: 1.00'
}

@test "with no PMU, cycles are a labelled estimate and nothing else is 0" {
    run -1 --separate-stderr baremeter nanobench --target emulator:intel-dead -asm 'nop; nop' -f \
        -e branches
    same "${output/: ?.?? (/: N (}" "$(list 'RDTSC: 2.00' 'Instructions retired: <not supported>' \
        'Core cycles: N (estimated)' 'Reference cycles: <not supported>' 'branches: <not supported>')"
    same "$(records result '.values[2].value - 2 | fabs < 0.1')" true
}

@test "on Linux a snippet runs in a child process" {
    [[ $(uname -m) == x86_64 ]] || skip "these snippets are x86's"
    list "nanobench -asm 'nop; ud2'" "nanobench -asm 'xor esp, esp; push rax'" \
        "nanobench -asm 'nop; jmp .' --timeout 2" "nanobench -asm 'imul rax, rax'" >list.jobs
    run -1 baremeter run --target linux list.jobs
    same "$(records result '.offset // .values[0].name')" "$(list 1 2 1 RDTSC)"
}

# Each round sends the monitor two lines that want no reply. MXCSR 0 unmasks every exception.
@test "on Linux neither many rounds nor a snippet's floating-point modes stop the runner" {
    [[ $(uname -m) == x86_64 ]] || skip "these snippets are x86's"
    timeout 200 baremeter nanobench --target linux -asm pause --timeout 100 -n 1 -w 0 \
        -e "$(printf 'task-clock,%.0s' {1..999})task-clock" >/dev/null
    same "$(records result '.values | length')" 1000
    baremeter nanobench --target linux -asm_init 'ldmxcsr [r14]' -asm nop
    same "$(records result '.values[0].name')" RDTSC
}
