#include "user/runtime/endpoint.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "user/runtime/error.h"

#define PERF_RING_PAGES_MOST  64 /* within Linux's default limit on locked memory */
#define PERF_RING_SLACK_BYTES 64 /* a sample, and the record of a loss before it */

_Static_assert(sizeof(struct baremeter_sample) == sizeof(struct abi_sample), "one layout");

static struct abi_ring *ring_at(const struct baremeter_endpoint *endpoint, uint32_t cpu)
{
    return (struct abi_ring *)(endpoint->layout.address + cpu * endpoint->layout.ring_bytes);
}

static void *record_at(const struct baremeter_endpoint *endpoint, struct abi_ring *ring, uint64_t n)
{
    return (char *)(ring + 1) + n % endpoint->layout.records * endpoint->layout.record_bytes;
}

static bool make_rings(struct baremeter_endpoint *endpoint)
{
    struct abi_endpoint *layout = &endpoint->layout;
    if (layout->records < 2 || (layout->records & (layout->records - 1)))
        return bmrt_fail("an endpoint's size must be a power of two, at least 2");
    if (bmrt_on_kernel(NULL, NULL)) {
        endpoint->id = bmrt_call(ABI_ENDPOINT_CREATE, (long)layout, 0, 0);
        return endpoint->id >= 0;
    }
    layout->rings = 1;
    layout->record_bytes = sizeof(struct abi_sample);
    layout->ring_bytes = sizeof(struct abi_ring) + (uint64_t)layout->records * layout->record_bytes;
    layout->address = (uintptr_t)calloc(1, layout->ring_bytes);
    return layout->address || bmrt_fail("no memory for %u samples", layout->records);
}

struct baremeter_endpoint *baremeter_endpoint_create(unsigned records)
{
    struct baremeter_endpoint *endpoint = malloc(sizeof *endpoint);
    if (!endpoint) {
        bmrt_fail("out of memory");
        return NULL;
    }
    *endpoint = (struct baremeter_endpoint){.layout.records = records, .id = -1};
    if (make_rings(endpoint))
        return endpoint;
    free(endpoint);
    return NULL;
}

void bmrt_endpoint_attach(const struct baremeter_endpoint *endpoint, struct bmrt_counter *counter)
{
    counter->setting.endpoint = (uint32_t)endpoint->id;
    /* perf's record is as large as ours, and it keeps its ring from quite filling. */
    uint64_t bytes = (uint64_t)endpoint->layout.records * sizeof(struct abi_sample);
    counter->ring_pages = 1;
    while (counter->ring_pages < PERF_RING_PAGES_MOST &&
           (uint64_t)counter->ring_pages * (uint64_t)getpagesize() <= bytes)
        counter->ring_pages *= 2;
}

static void put_sample(struct baremeter_endpoint *endpoint, const struct abi_sample *sample)
{
    struct abi_ring *ring = ring_at(endpoint, 0);
    if (ring->head - ring->tail == endpoint->layout.records)
        ring->lost++;
    else
        memcpy(record_at(endpoint, ring, ring->head++), sample, sizeof *sample);
}

/* perf's records are whole 8-byte words, and may run round the end of its ring. */
static const void *perf_word(const struct perf_event_mmap_page *page, uint64_t at)
{
    return (const char *)page + page->data_offset + at % page->data_size;
}

void bmrt_endpoint_fill(struct baremeter_endpoint *endpoint, struct bmrt_counter *counter)
{
    if (!counter->ring)
        return;
    struct abi_sample sample;
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    memcpy(sample.task, name, sizeof sample.task);

    struct perf_event_mmap_page *page = counter->ring;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    const bool full = head - page->data_tail + PERF_RING_SLACK_BYTES > page->data_size;
    for (uint64_t at = page->data_tail; at < head;) {
        const struct perf_event_header *header = perf_word(page, at);
        if (header->type == PERF_RECORD_SAMPLE) {
            sample.ip = *(const uint64_t *)perf_word(page, at + 8);
            put_sample(endpoint, &sample);
            counter->overflows++;
        }
        counter->throttled |= header->type == PERF_RECORD_THROTTLE;
        at += header->size;
    }
    /* Linux tells of a loss only with its next sample, which may never come, and not at all of
     * what it missed while it throttled. */
    const uint64_t due =
        full || counter->throttled ? bmrt_counter_read(counter) / counter->setting.period : 0;
    if (due > counter->overflows) {
        ring_at(endpoint, 0)->lost += due - counter->overflows;
        counter->overflows = due;
    }
    __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

size_t baremeter_endpoint_read(struct baremeter_endpoint *endpoint,
                               struct baremeter_sample *samples, size_t most)
{
    if (!endpoint)
        return 0;
    bmrt_singles_flush(endpoint, false);
    size_t count = 0;
    for (uint32_t cpu = 0; cpu < endpoint->layout.rings; cpu++) {
        struct abi_ring *ring = ring_at(endpoint, cpu);
        /* Pairs with the interrupt's release of head; the release of tail frees the records. */
        uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE), tail = ring->tail;
        for (; tail != head && count < most; tail++)
            memcpy(&samples[count++], record_at(endpoint, ring, tail), sizeof *samples);
        __atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
    }
    return count;
}

uint64_t baremeter_endpoint_lost(struct baremeter_endpoint *endpoint)
{
    if (!endpoint)
        return 0;
    bmrt_singles_flush(endpoint, false);
    uint64_t lost = 0;
    for (uint32_t cpu = 0; cpu < endpoint->layout.rings; cpu++)
        lost += __atomic_load_n(&ring_at(endpoint, cpu)->lost, __ATOMIC_RELAXED);
    return lost;
}

void baremeter_endpoint_destroy(struct baremeter_endpoint *endpoint)
{
    if (!endpoint)
        return;
    bmrt_singles_flush(endpoint, true);
    if (endpoint->id >= 0)
        bmrt_call(ABI_ENDPOINT_DESTROY, endpoint->id, 0, 0);
    else
        free(ring_at(endpoint, 0));
    free(endpoint);
}
