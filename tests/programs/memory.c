/* Takes all memory, and then does what the first argument names. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi.h"

static volatile int sum;

__attribute__((noinline)) static void branch(int depth)
{
    if (depth) {
        branch(depth - 1);
        sum++;
        branch(depth - 1);
    }
    sum++;
}

/* 32 MiB to the monitor, in lines of that length, with no reply read. */
static void flood(size_t length)
{
    static char text[1 << 15];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (i + 1) % length ? 'x' : '\n';
    for (int i = 0; i < 1024; i++)
        sum += write(ABI_CHANNEL_FD, text, sizeof text) > 0;
}

/* Each descriptor would hold a long text. */
static int read_maps(void)
{
    char byte;
    for (int i = 0; i < 1000; i++)
        if (read(open("/proc/self/maps", O_RDONLY), &byte, 1) < 0)
            return errno != ENOMEM;
    return 1;
}

int main(int argc, char **argv)
{
    long pages = 0;
    for (int i = 0; i < 2000 && argc == 2 && !strcmp(argv[1], "maps"); i++)
        sum +=
            mmap(NULL, 4096, i % 2 * PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
    for (size_t count = 256; count; count /= 16)
        while (mmap(NULL, count << 12, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
               MAP_FAILED)
            pages += (long)count;
    if (argc != 2)
        return 2;
    if (!strcmp(argv[1], "count"))
        printf("%ld\n", pages);
    for (int i = 0; i < 1000 && !strcmp(argv[1], "print"); i++)
        printf("line %d\n", i);
    if (!strcmp(argv[1], "recurse"))
        branch(20);
    if (!strcmp(argv[1], "line"))
        flood(SIZE_MAX);
    if (!strcmp(argv[1], "lines"))
        flood(64);
    return !strcmp(argv[1], "maps") ? read_maps() : 0;
}
