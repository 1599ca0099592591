/* read, ioctl, mmap and close on a perf event, as perf_event_open(2) has them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/task_memory.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/kernel.h"
#include "user/monitor/perf/event.h"

#define MOST_MAPPED_BYTES (PAGE_BYTES + (UINT64_C(1) << 20))

/* A mapping outlives its descriptor, so these last as long as the task. */
static struct abi_node **pages;
static size_t page_count;

struct reading {
    uint64_t *words;
    size_t count;
};

static void put(struct reading *reading, bool wanted, uint64_t word)
{
    if (wanted)
        APPEND(reading->words, reading->count) = word;
}

static void put_times(struct reading *reading, uint64_t format, const struct perf_event *event)
{
    put(reading, format & PERF_FORMAT_TOTAL_TIME_ENABLED, event->totals.enabled_ns);
    put(reading, format & PERF_FORMAT_TOTAL_TIME_RUNNING, event->totals.running_ns);
}

static void put_identity(struct reading *reading, uint64_t format, const struct perf_event *event)
{
    put(reading, format & PERF_FORMAT_ID, event->description.serial);
    put(reading, format & PERF_READ_LOST, 0);
}

static void put_group(struct reading *reading, uint64_t format, struct perf_event *leader)
{
    APPEND(reading->words, reading->count) = 0;
    put_times(reading, format, leader);
    FOR_EACH_MEMBER(member, leader)
    {
        reading->words[0]++;
        put(reading, true, member->totals.count);
        put_identity(reading, format, member);
    }
}

static int64_t read_event(struct description *description, struct call *call, uint64_t address,
                          uint64_t size)
{
    (void)call;
    struct perf_event *event = (struct perf_event *)description, *leader = event->leader;
    const uint64_t format = event->attr.read_format;
    perf_group_update(leader);
    if (event->attr.pinned && event->active && !event->running)
        return 0;
    struct reading reading = {0};
    if (format & PERF_FORMAT_GROUP) {
        put_group(&reading, format, leader);
    } else {
        put(&reading, true, event->totals.count);
        put_times(&reading, format, event);
        put_identity(&reading, format, event);
    }
    const size_t bytes = reading.count * sizeof *reading.words;
    const int64_t result = size < bytes ? -ENOSPC : call_write(address, reading.words, bytes) ?: (int64_t)bytes;
    free(reading.words);
    return result;
}

static int64_t control(struct description *description, struct call *call)
{
    struct perf_event *event = (struct perf_event *)description;
    const uint32_t request = (uint32_t)call->arg[1];
    if (request == PERF_EVENT_IOC_ID)
        return call_write(call->arg[2], &description->serial, sizeof description->serial);
    if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE &&
        request != PERF_EVENT_IOC_RESET)
        return _IOC_TYPE(request) == _IOC_TYPE(PERF_EVENT_IOC_ID) ? -EINVAL : -ENOTTY;
    perf_group_update(event->leader);
    FOR_EACH_MEMBER(member, event->leader)
    {
        if (member != event && !(call->arg[2] & PERF_IOC_FLAG_GROUP))
            continue;
        if (request == PERF_EVENT_IOC_RESET)
            member->totals.count = 0;
        else
            member->enabled = request == PERF_EVENT_IOC_ENABLE;
    }
    perf_group_settle(event->leader);
    return 0;
}

/* The ring after the first page stays empty, since nothing is sampled. */
static struct abi_node *new_page(uint64_t bytes)
{
    void *memory = task_memory_map(bytes);
    struct abi_node *node = memory ? aligned_alloc(_Alignof(struct abi_node), sizeof *node) : NULL;
    if (!node)
        return NULL;
    *node = (struct abi_node){.address = (uintptr_t)memory, .size = bytes, .room = bytes};
    *(struct perf_event_mmap_page *)memory =
        (struct perf_event_mmap_page){.data_offset = PAGE_BYTES, .data_size = bytes - PAGE_BYTES};
    return APPEND(pages, page_count) = node;
}

void perf_pages_free(void)
{
    for (; page_count; page_count--) {
        struct abi_node *node = pages[page_count - 1];
        munmap((void *)node->address, node->size);
        free(node);
    }
}

static int64_t map_event(struct description *description, struct call *call)
{
    struct perf_event *event = (struct perf_event *)description;
    const uint64_t *arg = call->arg, bytes = (arg[1] + PAGE_BYTES - 1) & -PAGE_BYTES;
    const uint64_t ring = bytes - PAGE_BYTES;
    if (event->attr.inherit || (arg[3] & MAP_TYPE) == MAP_PRIVATE || arg[5] || !bytes ||
        ring & (ring - 1) || (event->page && event->page->size != bytes))
        return -EINVAL;
    if (bytes > MOST_MAPPED_BYTES)
        return -EPERM;
    if (!event->page && !(event->page = new_page(bytes)))
        return -ENOMEM;
    perf_group_update(event->leader);
    perf_group_settle(event->leader);
    return KERNEL(ABI_MAP, arg[0], arg[1], arg[2], arg[3], (uintptr_t)event->page);
}

/* The others of a leader's group go on, each alone. */
static void leave_group(struct perf_event *event)
{
    perf_group_update(event->leader);
    for (struct perf_event *other = event->next; other; other = other->next) {
        if (other->leader == event) {
            other->leader = other;
            perf_group_settle(other);
        }
    }
    event->enabled = false;
    perf_group_settle(event->leader);
    struct perf_event **link = &perf_events;
    while (*link != event)
        link = &(*link)->next;
    *link = event->next;
}

static void close_event(struct description *description)
{
    struct perf_event *event = (struct perf_event *)description;
    if (event->task)
        leave_group(event);
    event_clear(&event->hardware);
    free(event->strangers);
}

const struct description_ops perf_event_ops = {
    .close = close_event,
    .read = read_event,
    .ioctl = control,
    .map = map_event,
};
