/*
 * split [ROUNDS]: three functions run the same loop 7,000, 2,000 and 1,000 times a round, so they
 * take 70, 20 and 10 percent of the instructions, and of the time under emulation.
 */
#include <stdint.h>
#include <stdlib.h>

#define SHARE(name, turns)                                                                         \
    static __attribute__((noinline)) void name(void)                                               \
    {                                                                                              \
        for (uint64_t left = (turns); left; left--)                                                \
            __asm__ volatile("" : "+r"(left));                                                     \
    }

SHARE(seventy, 7000)
SHARE(twenty, 2000)
SHARE(ten, 1000)

int main(int argc, char **argv)
{
    for (uint64_t rounds = argc > 1 ? strtoull(argv[1], NULL, 10) : 2000; rounds; rounds--) {
        seventy();
        twenty();
        ten();
    }
    return 0;
}
