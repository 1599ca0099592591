/* Entry, traps and measured code of the guest that tests the emulator. 32-bit, in ring 0. */

#define MULTIBOOT_MAGIC 0x1badb002
#define APIC_VERSION    0xfee00030
#define BUFFER          0x400000 /* as in guest.c */

        .text
        .align 4
        .long MULTIBOOT_MAGIC, 0, -MULTIBOOT_MAGIC

        .globl _start
_start: mov $stack_top, %esp
        lgdt gdt_pointer
        ljmp $8, $1f
1:      push %ebx
        call guest_main

/* These skip a two-byte instruction: #GP in 4 instructions, #UD in 3. */
        .globl on_protection_fault, on_invalid_opcode, on_breakpoint, on_nmi
on_protection_fault:
        add $4, %esp
on_invalid_opcode:
        addl $2, (%esp)
        incl faults
on_breakpoint:
        iret

on_nmi: incl nmis
        push (%esp)
        popl nmi_ip
        iret

/* Each of these is the stated number of instructions and branches, then RET. */
        .macro body name
        .globl body_\name
body_\name:
        .endm

        body empty
        ret

        body loop               /* 2001, 1000 */
        mov $1000, %ecx
1:      dec %ecx
        jnz 1b
        ret

        body self_loop          /* 11, 10: it jumps to itself, as REP does inside QEMU */
        mov $10, %ecx
        loop .
        ret

        body rep                /* 10, 0: a long one, an empty one, and one that stops early */
        push %edi
        mov $scratch, %edi
        mov $4096, %ecx
        xor %eax, %eax
        rep stosb
        rep stosb
        mov $100, %cl
        sub %ecx, %edi
        repne scasb
        pop %edi
        ret

        body fault              /* 4 + 3 + 4, 2: neither UD2 nor the load of FS retires */
        nop
        nop
        ud2
        mov $0xfff8, %eax
        mov %eax, %fs
        nop
        ret

        body trap               /* 2, 2 */
        int3
        ret

        body device             /* 5, 0: under -icount QEMU runs the load twice */
        nop
        mov APIC_VERSION, %eax
        nop
        in $0x80, %al
        pause
        ret

        body patch              /* 3, 0: QEMU starts the store again in a new block */
        nop
        movb $0x90, 1f
1:      nop
        ret

        body rdpmc              /* 4, 0 */
        xor %ecx, %ecx
        rdpmc
        rdpmc
        nop
        ret

        body indirect           /* 5, 4 */
        mov $2f, %eax
        call *%eax
        lcall $8, $3f
2:      ret
3:      lret

/*
 * walk_NAME(counter, bytes, stride) does something at each stride of a buffer, with the offset in
 * EBX, and returns what the counter counted meanwhile. The loop itself touches no memory.
 */
        .macro walk name
        .globl walk_\name
        .balign 64
walk_\name:
        pusha
        mov 36(%esp), %ecx
        mov 40(%esp), %esi
        mov 44(%esp), %edi
        xor %ebx, %ebx
        rdpmc
        mov %eax, %ebp
9:
        .endm

        .macro walked
        add %edi, %ebx
        cmp %esi, %ebx
        jb 9b
        rdpmc
        sub %ebp, %eax
        mov %eax, 28(%esp)
        popa
        ret
        .endm

        walk load
        mov BUFFER(%ebx), %edx
        walked

        walk store
        mov %edx, BUFFER(%ebx)
        walked

        walk modify
        incl BUFFER(%ebx)
        walked

        walk straddle
        mov BUFFER + 62(%ebx), %edx
        walked

        walk flush
        clflush BUFFER(%ebx)
        mov BUFFER(%ebx), %edx
        walked

        walk fault              /* the load retires in the block that the load of FS leaves */
        mov $0xfff8, %eax
        mov BUFFER(%ebx), %edx
        mov %eax, %fs
        walked

        walk code               /* the guest has filled the buffer with RETs */
        lea BUFFER(%ebx), %edx
        call *%edx
        walked

        walk pattern            /* taken twice, then not taken twice */
        test $2, %ebx
        jz 1f
1:      walked

        walk random
        imul $1664525, %eax
        add $1013904223, %eax
        js 1f
1:      walked

        walk targets            /* an indirect call to each of two functions in turn */
        mov %ebx, %edx
        and $1, %edx
        add $two_returns, %edx
        call *%edx
        walked
two_returns:
        ret
        ret

        walk detour             /* a return to where no call came from */
        push $1f
        ret
1:      walked

        walk stream
        movnti %edx, BUFFER(%ebx)
        walked

/* sled(msr, value) writes the MSR, then runs NOPs with a jump after every seventh. */
        .globl sled, sled_start
sled:   mov 4(%esp), %ecx
        mov 8(%esp), %eax
        xor %edx, %edx
        wrmsr
sled_start:
        .rept 40
        .fill 7, 1, 0x90
        jmp 1f
1:
        .endr
        ret

        .data
gdt:    .quad 0, 0x00cf9a000000ffff, 0x00cf92000000ffff
gdt_pointer:
        .word . - gdt - 1
        .long gdt

        .bss
scratch:
        .skip 4096 + 8192
stack_top:

        .section .note.GNU-stack, "", @progbits
