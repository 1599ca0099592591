/* Threads, in the ways that the first argument names. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "baremeter.h"

#define MOST 256

static pthread_t threads[MOST];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static long total;
static atomic_int step;

static void start(int index, void *(*function)(void *))
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    const int error = pthread_create(&threads[index], &small, function, (void *)(intptr_t)index);
    if (error) {
        printf("thread %d: %s\n", index, strerrorname_np(error));
        fflush(stdout);
        _exit(0);
    }
}

static void *add(void *index)
{
    for (int i = 0; i < 100; i++) {
        pthread_mutex_lock(&lock);
        total += (intptr_t)index;
        pthread_mutex_unlock(&lock);
    }
    pthread_barrier_wait(&barrier);
    return NULL;
}

/* Every CPU at once, and again the moment that they are joined. */
static void fill(void)
{
    cpu_set_t all;
    sched_getaffinity(0, sizeof all, &all);
    const int count = CPU_COUNT(&all);
    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (int round = 0; round < 3; round++) {
        for (int i = 1; i < count; i++)
            start(i, add);
        add(NULL);
        for (int i = 1; i < count; i++)
            pthread_join(threads[i], NULL);
    }
    printf("%d CPUs, total %ld\n", count, total);
}

static void *sleep_for_ever(void *unused)
{
    pthread_mutex_lock(&lock);
    return unused;
}

static void exceed(void)
{
    pthread_mutex_lock(&lock);
    for (int i = 1; i < MOST; i++)
        start(i, sleep_for_ever);
    printf("%d threads wait\n", MOST - 1);
}

static int pin(pthread_t thread, size_t cpu)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    return pthread_setaffinity_np(thread, sizeof one, &one);
}

static void *tell_cpu(void *index)
{
    if ((intptr_t)index == 1)
        pthread_barrier_wait(&barrier);
    while (!step)
        continue;
    return (void *)(intptr_t)sched_getcpu();
}

/* On four CPUs: a sleeping and a spinning thread swap places, and the main one moves on. */
static void move(void)
{
    void *first, *second;
    pthread_barrier_init(&barrier, NULL, 2);
    start(1, tell_cpu);
    start(2, tell_cpu);
    const int errors = pin(threads[1], 2) | pin(threads[2], 1) | pin(pthread_self(), 3);
    const int absent = pin(threads[1], 4);
    step = 1;
    pthread_barrier_wait(&barrier);
    pthread_join(threads[1], &first);
    pthread_join(threads[2], &second);
    printf("errors %d, on %d %d %d, then %s\n", errors, (int)(intptr_t)first, (int)(intptr_t)second,
           sched_getcpu(), strerrorname_np(absent));
}

static volatile char *page;

static void *touch(void *unused)
{
    for (;; step = 1)
        page[0] = 1;
    return unused;
}

static void *spin(void *unused)
{
    while (step >= 0)
        continue;
    return unused;
}

/* The other CPU has the page in its TLB, so it faults only if it is told. */
static void unmap(void)
{
    page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    start(1, touch);
    while (!step)
        continue;
    munmap((void *)page, 1);
    spin(NULL);
}

static void hang(void)
{
    pthread_mutex_lock(&lock);
    start(1, spin);
    start(2, sleep_for_ever);
    pthread_join(threads[1], NULL);
}

static void *outlive(void *unused)
{
    pthread_join(threads[0], NULL);
    struct timespec soon;
    clock_gettime(CLOCK_REALTIME, &soon);
    soon.tv_nsec = soon.tv_nsec < 999000000 ? soon.tv_nsec + 1000000 : 999999999;
    printf("outlived main, %s\n", strerrorname_np(pthread_mutex_timedlock(&lock, &soon)));
    return unused;
}

static void leave(void)
{
    threads[0] = pthread_self();
    pthread_mutex_lock(&lock);
    start(1, outlive);
    pthread_exit(NULL);
}

#define SHARERS 16

#ifdef __x86_64__
#define INSTRUCTIONS 0xc0
#else
#define INSTRUCTIONS 0x08
#endif

static struct {
    uint64_t instructions;
    long preemptions;
} shares[SHARERS + 1];

/* Thread n retires 2,000,000 + 100,000 n instructions, which is more than one turn. */
static void *count_own(void *index)
{
    uint64_t turns = 1000000 + 50000 * (uint64_t)(intptr_t)index;
    struct rusage usage;
    const unsigned counter = 0;
    baremeter_counter_setup(counter, INSTRUCTIONS, 0, BAREMETER_USER);
    const uint64_t before = baremeter_counter_read(counter);
#ifdef __x86_64__
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns));
#else
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#endif
    shares[(intptr_t)index].instructions = baremeter_counter_read(counter) - before;
    getrusage(RUSAGE_THREAD, &usage);
    shares[(intptr_t)index].preemptions = usage.ru_nivcsw;
    return NULL;
}

static void share(void)
{
    for (int i = 1; i <= SHARERS; i++)
        start(i, count_own);
    for (int i = 1; i <= SHARERS; i++) {
        pthread_join(threads[i], NULL);
        printf("%d %lu %ld %lu\n", i, shares[i].instructions / 1000, shares[i].preemptions,
               shares[i].instructions);
    }
}

static long ms_of(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) ? -1 : now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Returns its CPU time at the start. */
static void *work_20_ms(void *unused)
{
    (void)unused;
    const long first = ms_of(CLOCK_THREAD_CPUTIME_ID);
    while (ms_of(CLOCK_THREAD_CPUTIME_ID) < 20)
        continue;
    return (void *)first;
}

static void own_time(void)
{
    void *first;
    clockid_t own;
    struct rusage children;
    for (int i = 0; i < 2; i++) {
        start(1, work_20_ms);
        pthread_join(threads[1], &first);
    }
    work_20_ms(NULL);
    usleep(100000);
    pthread_getcpuclockid(pthread_self(), &own);
    getrusage(RUSAGE_CHILDREN, &children);
    printf(
        "second thread starts at %ld ms, a sleep takes %ld ms, by its id %ld ms, children %ld ms\n",
        (long)first, ms_of(CLOCK_THREAD_CPUTIME_ID) - 20, ms_of(own),
        children.ru_utime.tv_usec / 1000);
}

static void *sleep_an_hour(void *unused)
{
    step = 1;
    sleep(3600);
    return unused;
}

static void pin_sleeper(void)
{
    start(1, sleep_an_hour);
    work_20_ms(NULL);
    while (!step)
        continue;
    if (!pin(pthread_self(), 1) && ms_of(CLOCK_THREAD_CPUTIME_ID) >= 20 && !pin(threads[1], 2))
        puts("time went on, and the sleeper was pinned while it slept");
}

static void *nothing(void *unused)
{
    return unused;
}

static void none(void)
{
}

/* With the usual 8 MiB of stack. */
static void one(void)
{
    pthread_create(threads, NULL, nothing, NULL);
    pthread_join(threads[0], NULL);
}

/* Their stacks alone would be 400 MiB. */
static void many(void)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < 50; i++)
        if (pthread_create(&threads[i], NULL, sleep_for_ever, NULL))
            return;
    if (mmap(NULL, 90 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
        puts("there is room");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"fill", fill},       {"exceed", exceed}, {"move", move},   {"unmap", unmap},
                {"hang", hang},       {"leave", leave},   {"share", share}, {"time", own_time},
                {"pin", pin_sleeper}, {"none", none},     {"one", one},     {"many", many}};
    for (size_t i = 0; argc == 2 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(argv[1], ways[i].name) == 0) {
            ways[i].run();
            return 0;
        }
    }
    return 2;
}
