/* Prints what 100,000 more turns of a two-instruction loop add to two of PAPI's presets. */
#include <papi.h>
#include <stdio.h>

int main(void)
{
    int set = PAPI_NULL;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
        PAPI_add_events(set, (int[]){PAPI_TOT_INS, PAPI_BR_INS}, 2))
        return 1;
    long long counts[3][2]; /* the first run also binds PAPI's functions */
    for (long run = 0; run < 3; run++) {
        long turns = (run + 1) * 100000;
        PAPI_start(set);
        __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns));
        PAPI_stop(set, counts[run]);
    }
    printf("%lld %lld\n", counts[2][0] - counts[1][0], counts[2][1] - counts[1][1]);
    return 0;
}
