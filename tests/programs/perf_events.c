/* Counts itself as Google Benchmark and PAPI do. Linux prints the same, given a PMU as exact. */
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "baremeter.h"

#define TURNS 1000

static const struct perf_event_attr instructions = {
    .size = sizeof(struct perf_event_attr),
    .config = PERF_COUNT_HW_INSTRUCTIONS,
    .disabled = 1,
    .exclude_kernel = 1,
};

/* Each turn is two instructions, of which one is a branch. */
static __attribute__((noinline)) void spin(uint64_t turns)
{
#ifdef __x86_64__
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns));
#else
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#endif
}

static int open_event(struct perf_event_attr attr, int leader)
{
    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
}

static uint64_t read_count(int event)
{
    uint64_t count;
    return read(event, &count, sizeof count) == sizeof count ? count : UINT64_MAX;
}

static __attribute__((noinline)) void measure(int event, uint64_t turns)
{
    ioctl(event, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
    ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
    spin(turns);
    ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
    spin(turns);
}

/* What so many more turns add, which leaves the calls' own instructions out. */
static long gain_of(int event, uint64_t turns)
{
    measure(event, 1);
    const uint64_t least = read_count(event);
    measure(event, 1 + turns);
    return (long)(read_count(event) - least);
}

static void group(void)
{
    struct perf_event_attr attr = instructions;
    attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
                       PERF_FORMAT_TOTAL_TIME_RUNNING;
    const int leader = open_event(attr, -1);
    attr.disabled = 0;
    attr.config = PERF_COUNT_HW_CPU_CYCLES;
    const int member = open_event(attr, leader);
    struct {
        uint64_t count, enabled_ns, running_ns, values[2][2];
    } got[2];
    for (uint64_t i = 0; i < 2; i++) {
        measure(leader, 1 + i * TURNS);
        if (read(leader, &got[i], sizeof *got) != sizeof *got)
            return;
    }
    uint64_t id;
    ioctl(member, PERF_EVENT_IOC_ID, &id);
    printf("group of %d: %ld %ld\n", (int)got[1].count,
           (long)(got[1].values[0][0] - got[0].values[0][0]),
           (long)(got[1].values[1][0] - got[0].values[1][0]));
    printf("id %d, times %d\n", id == got[1].values[1][1] && id != got[1].values[0][1],
           got[1].enabled_ns > got[0].enabled_ns && got[1].enabled_ns == got[1].running_ns);
    printf("short read: %s\n", read(leader, got, 16) < 0 ? strerror(errno) : "taken");
    close(leader);
    close(member);
}

static uint64_t read_page(const volatile struct perf_event_mmap_page *page)
{
    const uint32_t index = page->index;
    return (uint64_t)page->offset + (index ? baremeter_read_register(index - 1) : 0);
}

static __attribute__((noinline)) uint64_t around(const struct perf_event_mmap_page *page,
                                                 uint64_t turns)
{
    const uint64_t before = read_page(page);
    spin(turns);
    return (read_page(page) - before) & UINT32_MAX;
}

static void direct(void)
{
    const int event = open_event(instructions, -1);
    const struct perf_event_mmap_page *page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, event, 0);
    ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
    const long gain = (long)(around(page, 1 + TURNS) - around(page, 1));
    const uint64_t early = read_page(page) & UINT32_MAX;
    ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
    const uint64_t count = read_count(event);
    printf("page %d: %ld, agrees %d\n", page->cap_user_rdpmc, gain,
           count - early < 100 && read_page(page) == count);
    close(event);
}

static void *count_own(void *turns)
{
    const int event = open_event(instructions, -1);
    *(long *)turns = gain_of(event, (uint64_t) * (long *)turns);
    close(event);
    return NULL;
}

static void *work(void *unused)
{
    spin(1000 * TURNS);
    return unused;
}

static void threads(void)
{
    pthread_t ids[6];
    long turns[6];
    for (long i = 0; i < 6; i++) {
        turns[i] = (i + 1) * 1000 * TURNS;
        pthread_create(&ids[i], NULL, count_own, &turns[i]);
    }
    printf("threads");
    for (long i = 0; i < 6; i++) {
        pthread_join(ids[i], NULL);
        printf(" %ld", turns[i]);
    }

    struct perf_event_attr attr = instructions;
    attr.disabled = 0;
    const int own = open_event(attr, -1);
    attr.inherit = 1;
    const int all = open_event(attr, -1);
    pthread_create(&ids[0], NULL, work, NULL);
    pthread_join(ids[0], NULL);
    printf("\nmillions: own %d, inherited %d\n", (int)(read_count(own) / 1000000),
           (int)(read_count(all) / 1000000));
    close(own);
    close(all);
}

static void software(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_CONTEXT_SWITCHES};
    const int switches = open_event(attr, -1);
    attr.config = PERF_COUNT_SW_TASK_CLOCK;
    const int clock = open_event(attr, -1);
    for (int i = 0; i < 3; i++)
        usleep(20000);
    printf("switches %d, clock %d\n", (int)read_count(switches), read_count(clock) - 1 < 10000000);
}

static void refusals(void)
{
    struct perf_event_attr attr = instructions;
    attr.type = 9999;
    printf("unknown: %s\n", open_event(attr, -1) < 0 ? strerror(errno) : "opened");
    printf("no leader: %s\n",
           open_event(instructions, STDOUT_FILENO) < 0 ? strerror(errno) : "opened");
    const int leader = open_event(instructions, -1);
    attr = instructions;
    attr.disabled = 0;
    int members = 0;
    while (members < 64 && open_event(attr, leader) >= 0)
        members++;
    printf("large group: %s\n", members < 64 ? strerror(errno) : "opened");
}

static void *count_and_end(void *events)
{
    struct perf_event_attr attr = instructions;
    attr.disabled = 0;
    ((int *)events)[0] = open_event(attr, -1);
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_TASK_CLOCK;
    ((int *)events)[1] = open_event(attr, -1);
    return work(NULL);
}

static int has_run(int event)
{
    uint64_t got[2];
    spin(TURNS);
    return read(event, got, sizeof got) == sizeof got && got[0] && got[1];
}

/* Where baremeter does less than Linux. It wants a PMU with four general counters. */
static int limits(void)
{
    struct perf_event_attr attr = instructions;
    attr.sample_period = 1000;
    printf("sampling: %s\n", open_event(attr, -1) < 0 ? strerror(errno) : "opened");
    attr = instructions;
    printf("whole CPU: %s\n",
           syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0) < 0 ? strerror(errno) : "opened");
    attr.type = PERF_TYPE_RAW;
    attr.config = 0x01a8;
    printf("not modelled: %s\n", open_event(attr, -1) < 0 ? strerror(errno) : "opened");

    int events[5];
    attr.disabled = 0;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
    printf("ran");
    for (int i = 0; i < 5; i++) {
        attr.type = i ? PERF_TYPE_RAW : PERF_TYPE_HW_CACHE;
        attr.config = (uint64_t[]){PERF_COUNT_HW_CACHE_L1D, 0x82d0, 0xc4, 0x04c4, 0x013c}[i];
        printf(" %d", has_run(events[i] = open_event(attr, -1)));
    }
    ioctl(events[0], PERF_EVENT_IOC_DISABLE, 0);
    ioctl(events[4], PERF_EVENT_IOC_ENABLE, 0);
    printf("\nagain %d\n", has_run(events[4]));

    pthread_t thread;
    pthread_create(&thread, NULL, count_and_end, events);
    pthread_join(thread, NULL);
    printf("ended thread %d, %d\n", (int)(read_count(events[0]) / 1000000),
           read_count(events[1]) >= 2000000);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "limits") == 0)
        return limits();
    const int event = open_event(instructions, -1);
    if (event < 0) {
        printf("no event: %s\n", strerror(errno));
        return 1;
    }
    printf("single %ld\n", gain_of(event, TURNS));
    close(event);
    group();
    direct();
    threads();
    software();
    refusals();
    return 0;
}
