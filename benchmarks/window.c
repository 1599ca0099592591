/*
 * Preloaded into a program. Prints "window NS L1 LAST TSC": what passed between its start, once its
 * libraries are loaded, and its exit; and when that was. Under -icount both clocks count the
 * instructions of the whole machine. The misses are of the program's own code, by the emulator.
 */
#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#define READ_MISSES (PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static int errors, data_misses, code_misses, last_misses;
static uint64_t began;

static int start_counting(uint32_t type, uint64_t config)
{
    struct perf_event_attr attr = {
        .type = type, .size = sizeof attr, .config = config, .exclude_kernel = 1, .exclude_hv = 1};
    const long fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    if (fd < 0)
        err(1, "cannot count misses");
    return (int)fd;
}

static uint64_t count_of(int fd)
{
    uint64_t count;
    if (read(fd, &count, sizeof count) != sizeof count)
        err(1, "cannot read a count");
    return count;
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static __attribute__((constructor)) void begin(void)
{
    errors = dup(STDERR_FILENO); /* which xz closes */
    data_misses = start_counting(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D | READ_MISSES);
    code_misses = start_counting(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1I | READ_MISSES);
    last_misses = start_counting(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES);
    began = now_ns();
}

static __attribute__((destructor)) void end(void)
{
    const uint64_t ns = now_ns() - began;
    dprintf(errors, "window %" PRIu64 " %" PRIu64 " %" PRIu64 " %llu\n", ns,
            count_of(data_misses) + count_of(code_misses), count_of(last_misses), __rdtsc());
}
