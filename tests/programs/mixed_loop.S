/*
 * A loop whose behaviour follows from this listing. Each turn has 11.5 instructions on average,
 * takes three branches always and `coin` at random, and loads three times: `near_load` and the
 * return hit L1, and `far_load` reads a line that nothing has touched.
 */
#define TURNS 100000

#define FUNCTION(name) .globl name; .type name, @function; name:

FUNCTION(_start)
        mov $TURNS, %ecx
        lea lines(%rip), %rsi
        mov $1, %ebx
        movabs $6364136223846793005, %rdi
FUNCTION(turn)
        call leaf
FUNCTION(near_load)
        mov cell(%rip), %eax
FUNCTION(far_load)
        mov (%rsi), %edx
FUNCTION(toss)
        add $64, %rsi
        imul %rdi, %rbx
        inc %rbx
        nop
FUNCTION(coin)
        js count
FUNCTION(heads)
        nop
FUNCTION(count)
        dec %ecx
FUNCTION(back)
        jnz turn
FUNCTION(leave)
        mov $231, %eax          /* exit_group */
        xor %edi, %edi
        syscall
FUNCTION(leaf)
        ret
end:
        .size _start, turn - _start
        .size turn, near_load - turn
        .size near_load, far_load - near_load
        .size far_load, toss - far_load
        .size toss, coin - toss
        .size coin, heads - coin
        .size heads, count - heads
        .size count, back - count
        .size back, leave - back
        .size leave, leaf - leave
        .size leaf, end - leaf

        .bss
        .balign 64
cell:   .skip 64
lines:  .skip 64 * TURNS
        .section .note.GNU-stack, "", @progbits
