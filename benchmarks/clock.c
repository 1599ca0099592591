/* Prints the TSC. Under -icount, that is the instructions since reset. */
#include <stdio.h>
#include <x86intrin.h>

int main(void)
{
    printf("clock %llu\n", __rdtsc());
    return 0;
}
