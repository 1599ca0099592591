/* Spins under each kind of broken chain of frame pointers, and under one that is too long. */
#include <stdint.h>
#include <stdio.h>

#define PAGE_BYTES 4096

static __attribute__((noipa)) void spin(void)
{
    for (uint64_t left = 200000; left; left--)
        __asm__ volatile("" : "+r"(left));
}

/* 0 stands for the frame itself. */
static __attribute__((noipa)) void spin_under(uintptr_t next)
{
    volatile uintptr_t *frame = __builtin_frame_address(0);
    const uintptr_t saved = *frame;
    *frame = next ? next : (uintptr_t)frame;
    spin();
    *frame = saved;
}

static __attribute__((noipa)) void dive(unsigned levels)
{
    if (levels)
        dive(levels - 1);
    else
        spin();
    __asm__ volatile("");
}

int main(void)
{
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    const uintptr_t stack_end = (here | (PAGE_BYTES - 1)) + 1;
    const uintptr_t links[] = {
        0,
        1,
        here + 3,           /* not aligned */
        here - PAGE_BYTES,  /* downwards */
        stack_end - 8,      /* across two pages */
        0x7ffffffff000 - 8, /* half mapped */
        0x7ffffffff000,     /* not mapped */
        0x8000000000000000, /* no address at all */
        0xffffffff80000000, /* the kernel's */
        UINTPTR_MAX - 7,    /* wraps */
    };
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        spin_under(links[i]);
    dive(1000);
    dive(5000);
    puts("survived");
    return 0;
}
