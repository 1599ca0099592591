/* In ring 0 on x86-64: prints the physical address of a page that it has just been given, in MiB.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define DIRECT_MAP UINT64_C(0xffff800000000000)
#define FRAME      UINT64_C(0x000ffffffffff000)

int main(void)
{
    const uint64_t page = (uint64_t)malloc(1 << 20);
    uint64_t entry;
    __asm__ volatile("mov %%cr3, %0" : "=r"(entry));
    for (int shift = 39; shift >= 12; shift -= 9)
        entry = ((const uint64_t *)(DIRECT_MAP + (entry & FRAME)))[page >> shift & 511];
    printf("%u\n", (unsigned)((entry & FRAME) >> 20));
    free((void *)page);
    return 0;
}
