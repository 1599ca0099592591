#include "user/monitor/record/stream.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"

/* An endpoint's size counts records without callers. */
#define RECORD_WORDS    (sizeof(struct abi_record) / sizeof(uint64_t))
#define MOST_RECORDS    (1u << 24)
#define FEWEST_RECORDS  4096 /* that are worth a try when memory is short */
#define RECORDS_A_STACK 16   /* for 30 callers */
#define MEMORY_SHARE    8    /* samples may take one part in so many */

static uint32_t share_of_memory(size_t sharers)
{
    const uint64_t bytes =
        monitor.machine.memory_bytes / MEMORY_SHARE / monitor.machine.cpu_count / sharers;
    uint32_t records = FEWEST_RECORDS;
    while (records < MOST_RECORDS && 2 * sizeof(struct abi_record) * records <= bytes)
        records *= 2;
    return records;
}

bool stream_open(struct stream *stream, uint32_t samples, bool stacks, size_t sharers,
                 struct error *err)
{
    const uint32_t asked = MIN(samples * (stacks ? RECORDS_A_STACK : 1), MOST_RECORDS);
    *stream = (struct stream){
        .endpoint = {.records = samples ? asked : share_of_memory(sharers),
                     .flags = ABI_ENDPOINT_STREAM | (stacks ? ABI_ENDPOINT_STACKS : 0)}};
    while (!backend->endpoint_create(&stream->endpoint, &stream->id, err)) {
        if (samples || stream->endpoint.records == FEWEST_RECORDS)
            return fail_within(err, "cannot make an endpoint of %u records",
                               samples ? samples : FEWEST_RECORDS);
        stream->endpoint.records /= 2;
    }
    stream->threads = xcalloc(stream->endpoint.rings, sizeof *stream->threads);
    return true;
}

void stream_close(struct stream *stream)
{
    backend->endpoint_destroy(stream->id);
    free(stream->threads);
}

uint32_t stream_samples(const struct stream *stream)
{
    const bool stacks = stream->endpoint.flags & ABI_ENDPOINT_STACKS;
    return stream->endpoint.records / (stacks ? RECORDS_A_STACK : 1);
}

static struct abi_ring *ring_of(const struct stream *stream, uint32_t cpu)
{
    return (struct abi_ring *)(stream->endpoint.address + cpu * stream->endpoint.ring_bytes);
}

static uint64_t words_of(const struct stream *stream)
{
    return stream->endpoint.records * RECORD_WORDS;
}

bool stream_is_full(const struct stream *stream)
{
    for (uint32_t cpu = 0; cpu < stream->endpoint.rings; cpu++)
        if (ring_of(stream, cpu)->head - ring_of(stream, cpu)->tail >= words_of(stream))
            return true;
    return false;
}

uint64_t stream_lost(const struct stream *stream)
{
    uint64_t lost = 0;
    for (uint32_t cpu = 0; cpu < stream->endpoint.rings; cpu++)
        lost += ring_of(stream, cpu)->lost;
    return lost;
}

void stream_wake_within(struct stream *stream, uint64_t samples)
{
    const uint64_t words = MIN(samples, MOST_RECORDS) * RECORD_WORDS;
    for (uint32_t cpu = 0; cpu < stream->endpoint.rings; cpu++) {
        struct abi_ring *const ring = ring_of(stream, cpu);
        ring->wake = MIN(ring->head - ring->tail + words, words_of(stream));
    }
}

void stream_drain(struct stream *stream, void (*take)(void *context, struct sample_run run),
                  void *context)
{
    for (uint32_t cpu = 0; cpu < stream->endpoint.rings; cpu++) {
        struct abi_ring *const ring = ring_of(stream, cpu);
        struct sample_thread *const thread = &stream->threads[cpu];
        const struct abi_record *record = (const struct abi_record *)(ring + 1);
        const void *const end = (const uint64_t *)record + (ring->head - ring->tail);
        uint64_t samples = 0;
        while (record != end) {
            if (record->kind == ABI_RECORD_THREAD) {
                *thread = (struct sample_thread){.id = (uint32_t)record->value, .cpu = cpu};
                memcpy(thread->name, record->rest, ABI_THREAD_NAME_BYTES);
                record = record_after(record);
            }
            struct sample_run run = {thread, record, 0};
            for (; record != end && record->kind != ABI_RECORD_THREAD;
                 record = record_after(record))
                run.count++;
            take(context, run);
            samples += run.count;
        }
        ring->tail = ring->head;
        stream->most_outstanding = MAX(stream->most_outstanding, samples);
    }
}
