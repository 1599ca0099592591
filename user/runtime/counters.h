/*
 * The seam between libbaremeter and whatever it runs on: our kernel, or Linux with or without a
 * PMU. A counter belongs to the thread that opened it. Failures go to bmrt_fail().
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>

#include "abi.h"
#include "baremeter.h"
#include "runtime_arch.h"
#include "user/runtime/perf_counters.h"

enum bmrt_access {
    BMRT_CLOSED,
    BMRT_DIRECT, /* baremeter_read_register(setting.reader), for as long as it is open */
    BMRT_PERF,   /* Linux may move it whenever it schedules the thread */
    BMRT_CLOCK,  /* ABI_SLOT_TIMER: the nanoseconds for which the thread has run */
};

struct bmrt_counter {
    /* The caller sets these, and zeroes the rest. */
    struct abi_counter setting;
    uint32_t ring_pages; /* Linux alone: room for samples, a power of two */
    bool generic;        /* Linux alone: `select` is a PERF_COUNT_HW_* */

    bool user_only;   /* Linux would not count the kernel, so it was left out */
    const char *lost; /* why it has missed events, and is now worthless; or NULL */
    enum bmrt_access access;
    int descriptor;
    uint64_t mask; /* differences of readings are right in these bits */
    struct perf_event_mmap_page *page;

    /* Linux alone. It stops an event that samples too fast, so a second one does the sampling. */
    struct perf_event_mmap_page *ring; /* the sampler's; NULL if there is none */
    uint64_t overflows;                /* those that an endpoint has been given, or told of */
    int sampler;
    bool throttled;
};

/* True on our kernel, where it also gives this thread's CPU. Either pointer may be NULL. */
bool bmrt_on_kernel(struct abi_cpu *cpu, uint32_t *number);

/* One of our kernel's own calls. Returns -1 after failing with the kernel's sentence. */
long bmrt_call(enum abi_call call, long first, long second, long third);

/* Starts it from zero. It fails too if the PMU is known not to count the event. */
bool bmrt_counter_open(struct bmrt_counter *counter);
void bmrt_counter_close(struct bmrt_counter *counter);

/* All 64 bits, at the price of a system call. It also finds out whether the counter is lost. */
uint64_t bmrt_counter_total(struct bmrt_counter *counter);

/* The whole of a gain that has just ended, from its low bits and a total taken not long before. */
uint64_t bmrt_counter_unwrap(struct bmrt_counter *counter, uint64_t checkpoint, uint64_t gain);

/* linux.c */
bool bmrt_perf_open(struct bmrt_counter *counter);
void bmrt_perf_close(struct bmrt_counter *counter);

/* In the child of a fork, which has neither the counter nor its page. */
void bmrt_perf_disown(struct bmrt_counter *counter);

#define BMRT_PERF_USER_ONLY                                                                        \
    "Linux does not allow counting its kernel: see kernel.perf_event_paranoid"

/* An event is enabled, but does not run, on a type of core that its PMU does not cover. This much
 * of that is put down to Linux's bookkeeping. */
#define BMRT_PERF_SLACK_NS 10000

static inline uint64_t bmrt_perf_ask(struct bmrt_counter *counter)
{
    struct {
        uint64_t value, enabled_ns, running_ns;
    } got = {0};
    const long size = bmrt_syscall(SYS_read, counter->descriptor, (long)&got, sizeof got);
    const bool whole = size == sizeof got && (int64_t)(got.enabled_ns - got.running_ns) <=
                                                 (got.running_ns ? BMRT_PERF_SLACK_NS : 0);
    if (!whole && !counter->lost)
        counter->lost = BMRT_PERF_LOST;
    return got.value;
}

/* The protocol of linux/perf_event.h: `lock` changes whenever the rest does. */
static inline uint64_t bmrt_perf_read(struct bmrt_counter *counter)
{
    const volatile struct perf_event_mmap_page *page = counter->page;
    for (;;) {
        uint32_t lock = page->lock, index = page->index;
        if (!page->cap_user_rdpmc || !index ||
            (int64_t)(page->time_enabled - page->time_running) > BMRT_PERF_SLACK_NS)
            return bmrt_perf_ask(counter);
        int unused = 64 - page->pmc_width;
        int64_t offset = page->offset;
        int64_t raw = (int64_t)(baremeter_read_register(index - 1) << unused) >> unused;
        if (page->lock == lock)
            return (uint64_t)(offset + raw);
    }
}

/* The cheapest fenced reading. It calls nothing in libc. */
static inline uint64_t bmrt_counter_read(struct bmrt_counter *counter)
{
    if (counter->access == BMRT_DIRECT)
        return baremeter_read_register(counter->setting.reader);
    if (counter->access == BMRT_PERF)
        return bmrt_perf_read(counter);
    struct timespec now = {0};
    bmrt_syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, (long)&now, 0);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
