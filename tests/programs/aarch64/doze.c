/* Halts its CPU for ten seconds. Unlike in a sleep, its counters go on running. */
#include <time.h>

int main(void)
{
    for (struct timespec now = {0}; now.tv_sec < 10; clock_gettime(CLOCK_MONOTONIC, &now))
        __asm__ volatile("wfi");
    return 0;
}
