/* A slow program, for docs/tour.md: it brightens a picture, and prints a checksum. */
#include <stdint.h>
#include <stdio.h>

#define SIDE 1024

static uint32_t picture[SIDE][SIDE];

static __attribute__((noinline)) void draw(void)
{
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++)
            picture[y][x] = x * y % 251;
}

static __attribute__((noinline)) void brighten(uint32_t limit)
{
    for (uint32_t x = 0; x < SIDE; x++)
        for (uint32_t y = 0; y < SIDE; y++)
            if (picture[y][x] < limit)
                picture[y][x] += 8;
}

static __attribute__((noinline)) uint32_t checksum(void)
{
    uint32_t sum = 0;
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++)
            sum = sum * 31 + picture[y][x];
    return sum;
}

int main(void)
{
    draw();
    brighten(255);
    printf("%08x\n", checksum());
    return 0;
}
