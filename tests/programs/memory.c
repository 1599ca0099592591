/* Takes all memory, and then does what the first argument names. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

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

int main(int argc, char **argv)
{
    long pages = 0;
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
    return 0;
}
