/* Built with its blocks in the order written, nearly every turn jumps over the rare one. */
#include <stdio.h>

#define TURNS 500000

static __attribute__((noipa)) unsigned long rare(unsigned long value)
{
    return value * 3 + 1;
}

int main(void)
{
    unsigned long sum = 0;
    for (unsigned long turn = 0; turn < TURNS; turn++) {
        if (turn % 64 == 0)
            sum += rare(turn);
        sum ^= sum >> 7;
    }
    return printf("%lu\n", sum) < 0;
}
