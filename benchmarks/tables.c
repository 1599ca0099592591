/* tables FILE...: prints the instructions that the monitor takes to make their unwind tables. */
#include "user/monitor/record/tables.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <x86intrin.h>

static bool drop(const struct abi_unwind_table *table, struct error *why)
{
    (void)table, (void)why;
    return true;
}

int main(int argc, char **argv)
{
    unsigned long long ticks = 0;
    for (int i = 1; i < argc; i++) {
        const int fd = open(argv[i], O_RDONLY);
        const size_t size = (size_t)lseek(fd, 0, SEEK_END);
        const void *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
        if (file == MAP_FAILED)
            err(1, "%s", argv[i]);
        ticks -= __rdtsc();
        tables_make(&(struct tables_request){{(uintptr_t)file, size}, .end = size, .take = drop},
                    NULL);
        ticks += __rdtsc();
    }
    printf("%llu\n", ticks);
    return 0;
}
