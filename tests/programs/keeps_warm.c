/* Reads a buffer, computes for a while without touching memory, and reads the buffer again. */
#include <stddef.h>
#include <stdint.h>

#define LINE_BYTES 64
#define LINES      4096
#define TURNS      10000000

static volatile char buffer[LINES * LINE_BYTES];

static void read_all(void)
{
    for (size_t at = 0; at < sizeof buffer; at += LINE_BYTES)
        (void)buffer[at];
}

int main(void)
{
    read_all();
    for (uint64_t turn = 0; turn < TURNS; turn++)
        __asm__ volatile("nop; nop"); /* however far the compiler unrolls the loop */
    read_all();
    return 0;
}
