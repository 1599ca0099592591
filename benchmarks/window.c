/*
 * Preloaded into a program. Prints "window TICKS L1 LAST": what passed between its start, once its
 * libraries are loaded, and its exit. Under -icount the TSC ticks for each instruction of the whole
 * machine. The other two are the misses of the program's own code, by the emulator's models.
 */
#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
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

static __attribute__((constructor)) void begin(void)
{
    errors = dup(STDERR_FILENO); /* which xz closes */
    data_misses = start_counting(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D | READ_MISSES);
    code_misses = start_counting(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1I | READ_MISSES);
    last_misses = start_counting(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES);
    began = __rdtsc();
}

static __attribute__((destructor)) void end(void)
{
    const uint64_t ticks = __rdtsc() - began;
    dprintf(errors, "window %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", ticks,
            count_of(data_misses) + count_of(code_misses), count_of(last_misses));
}
