/* Moves perf's samples into the monitor's streams, in the order of their times. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "user/monitor/backends/linux.h"
#include "user/monitor/backends/linux_files.h"
#include "user/monitor/backends/perf_ring.h"
#include "user/monitor/core/monitor.h"

#define MOST_STREAMS 16
#define THREAD_WORDS (2 + ABI_THREAD_NAME_BYTES / 8)

static struct stream {
    struct abi_endpoint endpoint; /* with no address while it is free */
    uint64_t period;              /* 0 while nothing samples */
    uint64_t overflows;
    uint32_t slot;
    bool had_gaps; /* Linux has throttled it, or its ring was full */
    struct perf_ring sources[ABI_MAX_CPUS];
    uint32_t last_threads[ABI_MAX_CPUS]; /* of the last sample in each of our rings, or 0 */
} streams[MOST_STREAMS];

static struct pending {
    uint64_t time;
    struct stream *stream;
    uint32_t cpu;
    struct perf_record *body;
} * queue;

static size_t queued, delivered;

static struct thread {
    uint32_t id;
    char name[ABI_THREAD_NAME_BYTES];
} * threads;

static size_t thread_count;
static struct perf_record *mapped; /* the monitor has yet to hear of it */
static bool told_of_children;

static struct abi_ring *ring_of(const struct stream *stream, uint32_t cpu)
{
    return (struct abi_ring *)(stream->endpoint.address + cpu * stream->endpoint.ring_bytes);
}

bool linux_endpoint_create(struct abi_endpoint *endpoint, uint32_t *id, struct error *err)
{
    for (*id = 0; *id < MOST_STREAMS && streams[*id].endpoint.address;)
        ++*id;
    if (*id == MOST_STREAMS || !(endpoint->flags & ABI_ENDPOINT_STREAM))
        return fail(err, "--target linux has %d streams of samples, and no other endpoints",
                    MOST_STREAMS);
    const uint64_t words = 2 * (uint64_t)endpoint->records;
    endpoint->rings = monitor.machine.cpu_count;
    endpoint->record_bytes = sizeof(struct abi_record);
    endpoint->ring_bytes = sizeof(struct abi_ring) + 8 * (words + ABI_RECORD_MOST_WORDS);
    endpoint->address = (uintptr_t)calloc(endpoint->rings, endpoint->ring_bytes);
    if (!endpoint->address)
        return fail(err, "there is not enough memory");
    streams[*id] = (struct stream){.endpoint = *endpoint};
    for (uint32_t cpu = 0; cpu < endpoint->rings; cpu++)
        ring_of(&streams[*id], cpu)->wake = words;
    return true;
}

void linux_endpoint_destroy(uint32_t id)
{
    free((void *)streams[id].endpoint.address);
    streams[id].endpoint.address = 0;
}

bool linux_samples_active(void)
{
    for (const struct stream *stream = streams; stream < streams + MOST_STREAMS; stream++)
        if (stream->period)
            return true;
    return false;
}

bool linux_samples_start(struct abi_counter *counter, struct perf_event_attr attr,
                         struct error *err)
{
    struct stream *stream = &streams[counter->endpoint];
    attr.sample_period = counter->period;
    attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                       (stream->endpoint.flags & ABI_ENDPOINT_STACKS ? PERF_SAMPLE_CALLCHAIN : 0);
    attr.config1 = counter->extra_value;
    attr.sample_id_all = 1;
    attr.mmap = attr.comm = attr.task = !linux_samples_active();
    counter->flags |= ABI_COUNT_NO_JITTER;
    stream->slot = counter->slot;
    stream->period = counter->period;
    stream->overflows = 0;
    stream->had_gaps = false;
    for (uint32_t cpu = 0; cpu < stream->endpoint.rings; cpu++) {
        if (!linux_may_spread_to(cpu))
            continue;
        const int event = linux_open_event(&attr, (int)monitor.cpus[cpu].hardware_id, err);
        if (!event)
            return false;
        if (!perf_ring_open(&stream->sources[cpu], event))
            return fail(err, "Linux has no ring for its samples: see kernel.perf_event_mlock_kb");
    }
    return true;
}

static struct stream *stream_of(uint32_t slot)
{
    for (struct stream *stream = streams; stream < streams + MOST_STREAMS; stream++)
        if (stream->period && stream->slot == slot)
            return stream;
    return NULL;
}

void linux_samples_stop(uint32_t slot)
{
    struct stream *stream = stream_of(slot);
    if (!stream)
        return;
    for (uint32_t cpu = 0; cpu < stream->endpoint.rings; cpu++)
        perf_ring_close(&stream->sources[cpu]);
    stream->period = 0;
    if (linux_samples_active())
        return;
    while (delivered < queued)
        free(queue[delivered++].body);
    free(queue);
    free(threads);
    queue = NULL;
    threads = NULL;
    queued = delivered = thread_count = 0;
    told_of_children = false;
}

/* A throttled event stands still, and Linux tells of a full ring only with the next sample. So the
 * count of its twin, which never samples, says how many overflows there should have been. */
uint64_t linux_samples_settle(uint32_t slot, uint64_t count)
{
    struct stream *stream = stream_of(slot);
    if (!stream)
        return 0;
    const uint64_t due = count / stream->period;
    if (stream->had_gaps && due > stream->overflows) {
        ring_of(stream, 0)->lost += due - stream->overflows;
        stream->overflows = due;
    }
    return stream->overflows;
}

static void collect(struct stream *stream, uint32_t cpu)
{
    stream->had_gaps |= perf_ring_is_full(&stream->sources[cpu]);
    struct pending next = {.stream = stream, .cpu = cpu};
    while ((next.body = perf_ring_take(&stream->sources[cpu], &next.time)))
        APPEND(queue, queued) = next;
}

static int by_time(const void *a, const void *b)
{
    const uint64_t one = ((const struct pending *)a)->time,
                   other = ((const struct pending *)b)->time;
    return (one > other) - (one < other);
}

static void refill(void)
{
    free(queue);
    queue = NULL;
    queued = delivered = 0;
    for (struct stream *stream = streams; stream < streams + MOST_STREAMS; stream++)
        for (uint32_t cpu = 0; stream->period && cpu < stream->endpoint.rings; cpu++)
            collect(stream, cpu);
    if (queued)
        qsort(queue, queued, sizeof *queue, by_time);
}

static struct thread *find_thread(uint32_t id)
{
    for (size_t i = thread_count; i-- > 0;)
        if (threads[i].id == id)
            return &threads[i];
    APPEND(threads, thread_count) = (struct thread){.id = id};
    return &threads[thread_count - 1];
}

static void name_thread(uint32_t id, const char *name)
{
    char copy[ABI_THREAD_NAME_BYTES] = "";
    memcpy(copy, name, strnlen(name, sizeof copy - 1));
    memcpy(find_thread(id)->name, copy, sizeof copy);
    for (struct stream *stream = streams; stream < streams + MOST_STREAMS; stream++)
        memset(stream->last_threads, 0, sizeof stream->last_threads);
}

static struct abi_record *next_record(struct abi_ring *ring)
{
    return (struct abi_record *)((uint64_t *)(ring + 1) + (ring->head - ring->tail));
}

/* Linux walks frame pointers, and does not say whether it reached the end. */
static void put_callers(const struct perf_record *body, struct abi_record *record)
{
    bool first = true;
    for (uint64_t i = 0; i < body->sample.depth && record->callers < ABI_MOST_CALLERS - 1; i++) {
        if (body->sample.chain[i] >= PERF_CONTEXT_MAX)
            continue;
        if (!first && body->sample.chain[i])
            record->rest[record->callers++] = body->sample.chain[i];
        first = false;
    }
    record->rest[record->callers++] = 0;
    record->words += record->callers;
}

/* True if the ring then wants draining. */
static bool put_sample(const struct pending *pending)
{
    struct stream *stream = pending->stream;
    struct abi_ring *ring = ring_of(stream, pending->cpu);
    const struct perf_record *body = pending->body;
    stream->overflows++;
    if (body->sample.process != (uint32_t)linux_task_id()) {
        if (!told_of_children)
            monitor_note("warning",
                         "the program starts other processes, whose samples count as lost");
        told_of_children = true;
        ring->lost++;
        return false;
    }
    uint32_t *last = &stream->last_threads[pending->cpu];
    if (*last != body->sample.thread || ring->head == ring->tail) {
        struct abi_record *record = next_record(ring);
        *last = body->sample.thread;
        *record = (struct abi_record){*last, THREAD_WORDS, ABI_RECORD_THREAD, 0, 0};
        memcpy(record->rest, find_thread(*last)->name, ABI_THREAD_NAME_BYTES);
        ring->head += THREAD_WORDS;
    }
    struct abi_record *record = next_record(ring);
    *record = (struct abi_record){body->sample.ip, sizeof *record / 8, ABI_RECORD_SAMPLE, 0, 0};
    if (stream->endpoint.flags & ABI_ENDPOINT_STACKS)
        put_callers(body, record);
    ring->head += record->words;
    return ring->head - ring->tail >= MIN(ring->wake, 2 * (uint64_t)stream->endpoint.records);
}

/* True if the monitor must see it before any more. */
static bool deliver(struct pending *pending)
{
    const struct perf_record *body = pending->body;
    switch (body->header.type) {
    case PERF_RECORD_SAMPLE:
        return pending->stream->period && put_sample(pending);
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_LOST:
        pending->stream->had_gaps = true;
        return false;
    case PERF_RECORD_COMM:
        name_thread(body->comm.thread, body->header.misc & PERF_RECORD_MISC_COMM_EXEC
                                           ? linux_task_name()
                                           : body->comm.name);
        return false;
    case PERF_RECORD_FORK:
        name_thread(body->fork.thread, find_thread(body->fork.parent)->name);
        return false;
    case PERF_RECORD_MMAP:
        if (body->map.process != (uint32_t)linux_task_id() || !strchr(body->map.path, '/'))
            return false;
        mapped = pending->body;
        pending->body = NULL;
        return true;
    default:
        return false;
    }
}

bool linux_samples_move(void)
{
    free(mapped);
    mapped = NULL;
    for (int pass = 0; pass < 2; pass++) {
        while (delivered < queued) {
            struct pending *pending = &queue[delivered++];
            const bool urgent = deliver(pending);
            free(pending->body);
            if (urgent)
                return true;
        }
        if (pass == 0)
            refill();
    }
    return false;
}

bool linux_mapped(struct backend_mapping *mapping)
{
    if (mapped)
        *mapping = (struct backend_mapping){
            text_begins(mapped->map.path, "/memfd:" LINUX_MEMORY_FILE) ? NULL : mapped->map.path,
            mapped->map.start, mapped->map.start + mapped->map.bytes, mapped->map.offset};
    return mapped != NULL;
}
