#include "kernel/pmu/endpoint.h"

#include "kernel/cpu.h"
#include "kernel/pmu/counter_calls.h"
#include "kernel/pmu/unwind.h"
#include "kernel/syscall.h"

#define MAX_ENDPOINTS 16
#define MAX_RECORDS   (1u << 24)
#define LARGE_PAGE    (2 * MIB)

static struct endpoint {
    struct task *owner; /* NULL: unused */
    uint64_t frame, address, size;
    struct ring rings[ABI_MAX_CPUS];
} endpoints[MAX_ENDPOINTS];

int64_t endpoint_create(uint64_t address)
{
    struct abi_endpoint asked;
    if (!copy_in(&asked, address, sizeof asked))
        return bad_address();
    if (asked.records < 2 || asked.records > MAX_RECORDS || asked.records & (asked.records - 1))
        return refuse(EINVAL, "an endpoint's size must be a power of two from 2 to %u, not %u",
                      MAX_RECORDS, asked.records);
    const bool parks = current_task() == &monitor;
    if (asked.flags & ~(ABI_ENDPOINT_STACKS | (parks ? ABI_ENDPOINT_STREAM : 0)))
        return refuse(EINVAL, "unknown flags 0x%x", asked.flags);
    struct endpoint *endpoint = endpoints;
    while (endpoint->owner)
        if (++endpoint == endpoints + MAX_ENDPOINTS)
            return refuse(EMFILE, "all %u endpoints are in use", MAX_ENDPOINTS);

    const bool stacks = asked.flags & ABI_ENDPOINT_STACKS,
               stream = asked.flags & ABI_ENDPOINT_STREAM;
    /* A stream has room for what comes between its waking the monitor and the job's stop. */
    const uint64_t capacity = stream ? 2 * asked.records + ABI_RECORD_MOST_WORDS : asked.records;
    const uint64_t beyond = stream ? ABI_RECORD_MOST_WORDS : 0;
    asked.record_bytes = stream   ? sizeof(uint64_t)
                         : stacks ? sizeof(struct abi_stack_sample)
                                  : sizeof(struct abi_sample);
    const uint64_t bytes = sizeof(struct abi_ring) + (capacity + beyond) * asked.record_bytes;
    /* Whole pages, so that no two CPUs share a cache line; large ones are quicker to map. */
    const uint64_t page = stream && bytes > 4 * LARGE_PAGE ? LARGE_PAGE : PAGE_BYTES;
    asked.ring_bytes = align_up(bytes, page);
    asked.rings = cpu_count;
    const uint64_t size = asked.ring_bytes * cpu_count;
    const bool allowed = parks || ((!stacks || unwind_prepare()) && size <= memory_for_tasks());
    const uint64_t frame = allowed ? memory_take(size, page) : 0;
    asked.address = frame ? memory_lend(current_task(), frame, size, MAP_READ | MAP_WRITE) : 0;
    if (!asked.address) {
        if (frame)
            memory_give(frame, size);
        return refuse(ENOMEM, "out of memory: an endpoint of %u records needs %lu KiB",
                      asked.records, size / KIB);
    }

    memset(physical(frame), 0, stream ? 0 : size); /* the monitor may see what was there */
    endpoint->owner = current_task();
    endpoint->frame = frame;
    endpoint->address = asked.address;
    endpoint->size = size;
    for (uint32_t cpu = 0; cpu < cpu_count; cpu++) {
        endpoint->rings[cpu] = (struct ring){
            .shared = physical(frame + cpu * asked.ring_bytes),
            .capacity = capacity,
            .record_bytes = asked.record_bytes,
            .stacks = stacks,
            .stream = stream,
            .parks = parks,
            .cpu = cpu,
        };
        *endpoint->rings[cpu].shared = (struct abi_ring){
            .wake = stream ? 2 * asked.records : asked.records - max(asked.records / 4, 1)};
    }
    return put(address, &asked, sizeof asked) ?: endpoint - endpoints;
}

struct ring *endpoint_ring(uint64_t id, uint32_t cpu)
{
    return id < MAX_ENDPOINTS && endpoints[id].owner == current_task() ? &endpoints[id].rings[cpu]
                                                                       : NULL;
}

static void release(struct endpoint *endpoint)
{
    memory_give(endpoint->frame, endpoint->size);
    endpoint->owner = NULL;
}

int64_t endpoint_destroy(uint64_t id)
{
    if (!endpoint_ring(id, 0))
        return refuse(EBADF, "there is no endpoint %lu", id);
    struct endpoint *const endpoint = &endpoints[id];
    for (uint32_t cpu = 0; cpu < cpu_count && job.exists && !job.ended; cpu++)
        if (counters_feed(&endpoint->rings[cpu], cpu))
            return refuse(EBUSY, "a counter still samples into endpoint %lu: stop it first", id);
    memory_recall(endpoint->owner, endpoint->address, endpoint->size);
    release(endpoint);
    return 0;
}

void endpoints_destroy(const struct task *owner)
{
    for (size_t id = 0; id < MAX_ENDPOINTS; id++)
        if (endpoints[id].owner == owner)
            release(&endpoints[id]);
    unwind_drop_tables();
}
