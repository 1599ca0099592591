/* The counters never stop for an event. It adds up what they gain while it is enabled. */
#include "user/monitor/perf/event.h"

#include "user/monitor/core/backend.h"
#include "user/monitor/core/usage.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/kernel.h"

/* A narrower counter could wrap, which readers of the page learn of only by an interrupt. */
#define LEAST_DIRECT_BITS 48

#define ALL_THREADS 0

struct perf_event *perf_events;

static bool is_software(const struct perf_event *event)
{
    return event->attr.type == PERF_TYPE_SOFTWARE;
}

/* False if the kernel knows the thread no more. */
static bool read_software(const struct task *task, uint32_t id, uint64_t which, uint64_t *count)
{
    struct abi_thread thread = {.usage = task->run.usage};
    const bool known =
        id == ALL_THREADS || KERNEL(ABI_THREAD_GET, ABI_THREAD(id), (uintptr_t)&thread) >= 0;
    *count = usage_count(&thread.usage, which);
    return known;
}

static bool read_thread(const struct perf_event *event, uint32_t id, bool time, uint64_t *count)
{
    if (time || is_software(event))
        return read_software(event->task, id, time ? PERF_COUNT_SW_TASK_CLOCK : event->attr.config,
                             count);
    struct abi_count got = {0};
    const bool known = backend->counter_read(event->counter->slot,
                                             id == ALL_THREADS ? ABI_ALL_CPUS : ABI_THREAD(id),
                                             &got, &(struct error){""});
    *count = got.value;
    return known;
}

/* What its threads have gained, in the event or in CPU time, since `*last`. */
static uint64_t take_gain(const struct perf_event *event, bool time, uint64_t *last)
{
    uint64_t total, other;
    bool known =
        read_thread(event, event->attr.inherit ? ALL_THREADS : event->thread, time, &total);
    for (size_t i = 0; i < event->stranger_count; i++) {
        known &= read_thread(event, event->strangers[i], time, &other);
        total -= other;
    }
    if (!known) {
        call_warn("has a perf event that was not counted all the time: a thread ran on another "
                  "type of core");
        return 0;
    }
    const uint64_t gain = total - *last;
    *last = total;
    return gain;
}

void perf_group_update(struct perf_event *leader)
{
    FOR_EACH_MEMBER(event, leader)
    {
        const uint64_t ns = event->active ? take_gain(event, true, &event->last_ns) : 0;
        event->totals.enabled_ns += ns;
        if (event->running) {
            event->totals.running_ns += ns;
            event->totals.count += take_gain(event, false, &event->last_count);
        }
    }
}

/* A reader adds `offset` to RDPMC's value, which is the low bits of the thread's own total. */
static void write_page(const struct perf_event *event)
{
    struct perf_event_mmap_page *page = (struct perf_event_mmap_page *)event->page->address;
    const bool direct = event->counter && event->counter->width_bits >= LEAST_DIRECT_BITS;
    page->lock += 2;
    page->cap_bit0_is_deprecated = 1;
    page->cap_user_rdpmc = direct || (!event->running && !is_software(event));
    page->index = direct ? event->counter->reader + 1 : 0;
    page->pmc_width = direct ? (uint16_t)event->counter->width_bits : page->pmc_width ?: LEAST_DIRECT_BITS;
    page->offset = (int64_t)(event->totals.count - (direct ? event->last_count : 0));
    page->time_enabled = event->totals.enabled_ns;
    page->time_running = event->totals.running_ns;
}

/* As on Linux, a group runs whole or not at all. */
static bool take_counters(struct perf_event *leader)
{
    bool whole = true;
    FOR_EACH_MEMBER(event, leader)
    {
        if (!event->active || event->counter || is_software(event))
            continue;
        if (!(event->counter = seat_take(event->task, &event->hardware))) {
            call_warn("cannot count %s now: %s", event->hardware.canonical,
                      event->hardware.unsupported ?: "no counter is free, and none takes turns");
            whole = false;
        }
    }
    return whole;
}

static void leave_counter(struct perf_event *event)
{
    if (event->counter)
        seat_leave(event->counter);
    event->counter = NULL;
}

void perf_group_settle(struct perf_event *leader)
{
    FOR_EACH_MEMBER(event, leader)
    {
        event->active = event->enabled && leader->enabled;
        if (!event->active)
            leave_counter(event);
    }
    const bool whole = take_counters(leader);
    FOR_EACH_MEMBER(event, leader)
    {
        event->running = event->active && whole;
        if (event->active)
            take_gain(event, true, &event->last_ns);
        if (event->running)
            take_gain(event, false, &event->last_count);
        else
            leave_counter(event);
        if (event->page)
            write_page(event);
    }
}
