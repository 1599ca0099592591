/*
 * For LD_AUDIT. Prints "loading" and the TSC's ticks, in hex, from before the dynamic loader maps
 * the program's first library to main. It links no libc, which would be a library more.
 */
#include <asm/unistd.h>
#include <link.h>
#include <x86intrin.h>

static uint64_t began;

unsigned la_version(unsigned version)
{
    began = __rdtsc();
    return version;
}

void la_preinit(uintptr_t *cookie) /* NOLINT(readability-non-const-parameter): link.h's */
{
    (void)cookie;
    char line[] = "loading 0000000000000000\n", *digit = line + sizeof line - 2;
    for (uint64_t ticks = __rdtsc() - began; ticks; ticks /= 16)
        *--digit = "0123456789abcdef"[ticks % 16];
    long number = __NR_write;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(1), "S"(line), "d"(sizeof line - 1)
                     : "rcx", "r11", "memory");
}
